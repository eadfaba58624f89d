package dev.odradek.log;

import dev.odradek.log.file.OpenFileCache;
import dev.odradek.log.state.ProducerBudget;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import java.util.concurrent.Executor;

/**
 * The resources that all of a broker's logs share.
 *
 * @param background runs fsyncs, checkpoints and deletions
 */
public record LogResources(
    OpenFileCache files,
    Clock clock,
    Executor background,
    ProducerBudget producerBudget,
    RecordTimes recordTimes) {
  public LogResources(
      OpenFileCache files, Clock clock, Executor background, ProducerBudget producerBudget) {
    this(files, clock, background, producerBudget, RecordTimes.UNCHANGED);
  }

  /** Creates resources with no limit on producer state. */
  public LogResources(OpenFileCache files, Clock clock, Executor background) {
    this(files, clock, background, new ProducerBudget(Long.MAX_VALUE));
  }

  public Disk disk() {
    return files.disk();
  }
}
