package dev.odradek.server.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpUtil;
import org.jspecify.annotations.Nullable;

/** Collects a request's body, and says so if it is too large. */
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

  /** The rest of the body is read and dropped, or the sender would see a reset and not this. */
  @Override
  protected void handleOversizedMessage(ChannelHandlerContext context, HttpMessage oversized) {
    context.writeAndFlush(tooLargeResponse());
  }
}
