package dev.odradek.server.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes {@link BodyParts} to a channel. It asks for a part only when the previous one has been
 * written, so a slow client holds one part and no thread.
 *
 * @param writeTimeoutSeconds how long the client may take to read one part
 */
record BodyStreamer(Channel channel, Executor executor, BodyParts parts, long writeTimeoutSeconds) {
  private static final Logger LOG = LoggerFactory.getLogger(BodyStreamer.class);

  /**
   * Writes the first part and all that follow, and tells {@code whenEnded} on the event loop
   * whether the body is whole. If it is not, the caller has to close the channel, which is the only
   * way to tell the client once the status has been sent.
   */
  void write(byte @Nullable [] part, Consumer<Boolean> whenEnded) {
    Runnable close = channel::close;
    Future<?> deadline = channel.eventLoop().schedule(close, writeTimeoutSeconds, SECONDS);
    channel
        .writeAndFlush(
            part == null
                ? LastHttpContent.EMPTY_LAST_CONTENT
                : new DefaultHttpContent(Unpooled.wrappedBuffer(part)))
        .addListener(
            written -> {
              deadline.cancel(false);
              if (part != null && written.isSuccess()) {
                writeNext(whenEnded);
              } else {
                whenEnded.accept(written.isSuccess());
              }
            });
  }

  private void writeNext(Consumer<Boolean> whenEnded) {
    CompletableFuture.supplyAsync(() -> Optional.ofNullable(parts.next()), executor)
        .whenCompleteAsync(
            (part, failure) -> {
              if (failure == null) {
                write(part.orElse(null), whenEnded);
                return;
              }
              if (failure.getCause() instanceof HttpApiException expected) {
                LOG.warn("An HTTP response is cut off. {}", expected.getMessage());
              } else {
                LOG.error("An HTTP response is cut off by a fault in the broker", failure);
              }
              whenEnded.accept(false);
            },
            channel.eventLoop());
  }
}
