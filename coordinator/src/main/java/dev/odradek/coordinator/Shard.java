package dev.odradek.coordinator;

import java.io.IOException;

/** What a coordinator keeps of one partition of its topic, during one leader epoch. */
interface Shard {
  /** Reads its log. It may block. */
  void load() throws IOException;

  /** Answers whatever waits, and refuses all else from now on. */
  void close();
}
