package dev.odradek.log;

import dev.odradek.log.file.OpenFileCache;
import dev.odradek.log.state.ProducerBudget;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import java.util.concurrent.Executor;

/**
 * What all of a broker's logs share.
 *
 * @param background runs syncs and deletions
 */
public record LogResources(
    OpenFileCache files, Clock clock, Executor background, ProducerBudget producerBudget) {
  /** With no limit on the producers. */
  public LogResources(OpenFileCache files, Clock clock, Executor background) {
    this(files, clock, background, new ProducerBudget(Long.MAX_VALUE));
  }

  public Disk disk() {
    return files.disk();
  }
}
