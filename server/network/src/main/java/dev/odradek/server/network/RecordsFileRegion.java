package dev.odradek.server.network;

import dev.odradek.protocol.wire.StreamedRecords;
import io.netty.channel.DefaultMessageSizeEstimator;
import io.netty.channel.FileRegion;
import io.netty.channel.MessageSizeEstimator;
import io.netty.util.AbstractReferenceCounted;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;

/**
 * Records that Netty sends straight from their segment file, with {@code sendfile}. Netty's {@code
 * DefaultFileRegion} does not fit, because it closes the file afterwards.
 */
final class RecordsFileRegion extends AbstractReferenceCounted implements FileRegion {
  /**
   * Counts a region's records towards the channel's write buffer. Netty counts a region as empty,
   * so the channel would stay writable, and a client that never reads could queue responses without
   * limit.
   */
  static final MessageSizeEstimator SIZE_ESTIMATOR =
      () -> {
        MessageSizeEstimator.Handle defaultEstimator =
            DefaultMessageSizeEstimator.DEFAULT.newHandle();
        return part ->
            part instanceof RecordsFileRegion region
                ? region.records.sizeBytes()
                : defaultEstimator.size(part);
      };

  private final StreamedRecords records;
  private long sentBytes;

  /** Takes the records, and releases them when Netty releases the region. */
  RecordsFileRegion(StreamedRecords records) {
    this.records = records;
  }

  @Override
  public long transferTo(WritableByteChannel target, long position) throws IOException {
    long transferredBytes = records.transferTo(target, position);
    sentBytes += transferredBytes;
    return transferredBytes;
  }

  @Override
  public long position() {
    return 0;
  }

  @Override
  public long count() {
    return records.sizeBytes();
  }

  @Override
  public long transferred() {
    return sentBytes;
  }

  @Deprecated
  @Override
  public long transfered() {
    return sentBytes;
  }

  @Override
  protected void deallocate() {
    records.release();
  }

  @Override
  public FileRegion retain() {
    return retain(1);
  }

  @Override
  public FileRegion retain(int increment) {
    super.retain(increment);
    return this;
  }

  @Override
  public FileRegion touch() {
    return this;
  }

  @Override
  public FileRegion touch(Object hint) {
    return this;
  }
}
