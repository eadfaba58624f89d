package dev.odradek.replica.upkeep;

import dev.odradek.log.Relocation;
import dev.odradek.log.store.LogDir;
import dev.odradek.replica.Partition;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves partitions between data folders, one at a time. A restart forgets the unfinished moves. */
public final class Mover {
  private static final Logger LOG = LoggerFactory.getLogger(Mover.class);

  private final Executor threads;
  private final Map<Partition, Relocation> moves = new LinkedHashMap<>();
  private boolean isRunning;

  public Mover(Executor threads) {
    this.threads = threads;
  }

  /** It replaces a move of the partition that has not started, and follows one that has. */
  public synchronized void request(Partition partition, LogDir target) {
    moves.put(partition, new Relocation(partition.log(), target.folderOf(partition.name())));
    if (!isRunning) {
      isRunning = true;
      threads.execute(this::work);
    }
  }

  public synchronized @Nullable Relocation pendingFor(Partition partition) {
    return moves.get(partition);
  }

  private void work() {
    for (var move = next(); move != null; move = next()) {
      if (Housekeeper.attempt("The move", move.getKey(), move.getValue()::run)) {
        LOG.info("{} is now in {}", move.getKey().name(), move.getValue().target().path());
      }
      synchronized (this) {
        moves.remove(move.getKey(), move.getValue());
      }
    }
  }

  private synchronized Map.@Nullable Entry<Partition, Relocation> next() {
    isRunning = !moves.isEmpty();
    return moves.entrySet().stream().findFirst().map(Map.Entry::copyOf).orElse(null);
  }
}
