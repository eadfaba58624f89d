package dev.odradek.server.network;

import dev.odradek.server.request.ConnectionInfo;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the connection quotas on a listening socket, before a new connection is handed to its
 * event loop. If that loop applied them, connections could queue for it without limit while it is
 * busy, and take the file descriptors that the logs need.
 */
final class ConnectionAcceptor extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionAcceptor.class);

  private final String listener;
  private final Supplier<ConnectionQuotas> quotas;
  private boolean isFailing;

  ConnectionAcceptor(String listener, Supplier<ConnectionQuotas> quotas) {
    this.listener = listener;
    this.quotas = quotas;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object accepted) {
    isFailing = false;
    var channel = (SocketChannel) accepted;
    var connectionInfo =
        new ConnectionInfo(listener, channel.localAddress(), channel.remoteAddress());
    if (quotas.get().tryAdmit(connectionInfo)) {
      channel.closeFuture().addListener(closed -> quotas.get().release(connectionInfo));
      context.fireChannelRead(channel);
    } else {
      // The channel has no event loop yet, which an ordinary close would need.
      channel.unsafe().closeForcibly();
    }
  }

  /** Logs once why connections cannot be accepted. Netty tries again every second. */
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!isFailing) {
      isFailing = true;
      LOG.warn(
          "New connections to {} have to wait: {}. If the process is out of open files, raise ulimit -n.",
          context.channel().localAddress(),
          cause.getMessage());
    }
    context.fireExceptionCaught(cause);
  }
}
