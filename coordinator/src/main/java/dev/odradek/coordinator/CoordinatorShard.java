package dev.odradek.coordinator;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** What a coordinator keeps of one partition of its topic, during one leader epoch. */
interface CoordinatorShard {
  /** Reads its log, which may block. The result completes once the shard can serve. */
  CompletableFuture<Void> load() throws IOException;

  /** Answers whatever waits, and refuses all else from now on. It may be called again. */
  void close();
}
