package dev.odradek.server.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpUtil;
import org.jspecify.annotations.Nullable;

/** Collects a request's body, and responds with a JSON error if the body is too large. */
final class BoundedBodyAggregator extends HttpObjectAggregator {
  BoundedBodyAggregator() {
    super(HttpChannelInitializer.MAX_BODY_BYTES, true);
  }

  private static FullHttpResponse tooLargeResponse() {
    return WebResponse.error(
            413,
            "MESSAGE_TOO_LARGE",
            "A body may have at most 2 MiB. Use a Kafka producer for larger records.")
        .toNettyResponse();
  }

  @Override
  protected @Nullable Object newContinueResponse(
      HttpMessage start, int maxContentLength, ChannelPipeline pipeline) {
    return HttpUtil.is100ContinueExpected(start)
            && HttpUtil.getContentLength(start, -1L) > maxContentLength
        ? tooLargeResponse()
        : super.newContinueResponse(start, maxContentLength, pipeline);
  }

  /**
   * Keeps the connection open, so that the rest of the body is read and discarded. If it were
   * closed, the client would see a reset instead of the error.
   */
  @Override
  protected void handleOversizedMessage(ChannelHandlerContext context, HttpMessage oversized) {
    context.writeAndFlush(tooLargeResponse());
  }
}
