package dev.odradek.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The baseline in the "Floor" column: the least that a broker on Netty could do for a Produce v8 of
 * one batch. It checks the CRC, writes the batch to a file, and responds.
 */
public final class FloorBroker extends SimpleChannelInboundHandler<ByteBuf> {
  private static final int CRC_AT = 17;
  private static final int CHECKSUMMED_FROM = 21;
  private static final int RECORD_COUNT_AT = 57;

  private static final class Log {
    private final FileChannel file;
    private long endOffset;

    Log(Path path) {
      try {
        file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    synchronized long append(ByteBuffer batch, int records) throws IOException {
      while (batch.hasRemaining()) {
        file.write(batch);
      }
      endOffset += records;
      return endOffset - records;
    }
  }

  private final Function<String, Log> logs;
  private @Nullable Log log;

  private FloorBroker(Function<String, Log> logs) {
    this.logs = logs;
  }

  static ProcessBuilder command(Path directory, int port) {
    return new ProcessBuilder(
        System.getProperty("java.home") + "/bin/java",
        "-XX:+UseSerialGC",
        "-Xms32m",
        "-Dio.netty.leakDetection.level=disabled",
        "-Dslf4j.internal.verbosity=ERROR",
        "-cp",
        "bench/target/classes" + File.pathSeparator + "server/cli/target/lib/*",
        FloorBroker.class.getName(),
        directory.toString(),
        String.valueOf(port));
  }

  public static void main(String[] arguments) throws InterruptedException {
    Map<String, Log> logs = new ConcurrentHashMap<>();
    new ServerBootstrap()
        .group(
            new MultiThreadIoEventLoopGroup(
                Runtime.getRuntime().availableProcessors(), NioIoHandler.newFactory()))
        .channel(NioServerSocketChannel.class)
        .childHandler(
            new ChannelInitializer<SocketChannel>() {
              @Override
              protected void initChannel(SocketChannel channel) {
                channel
                    .pipeline()
                    .addLast(
                        new LengthFieldBasedFrameDecoder(
                            1 << 20, 0, Integer.BYTES, 0, Integer.BYTES),
                        new FloorBroker(
                            name ->
                                logs.computeIfAbsent(
                                    name, file -> new Log(Path.of(arguments[0], file)))));
              }
            })
        .bind(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[1]))
        .sync();
  }

  /** Handles one request. It assumes that a connection writes to only one partition. */
  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) throws IOException {
    // The topic follows the header, a null transactional id, the acks, the timeout and the count of
    // topics.
    int topicAt = 10 + frame.getShort(8) + 12;
    int topicBytes = frame.getShort(topicAt);
    int partitionAt = topicAt + 2 + topicBytes + 4;
    int batchAt = partitionAt + 8;
    int batchBytes = frame.getInt(partitionAt + 4);
    var crc = new CRC32C();
    crc.update(frame.internalNioBuffer(batchAt + CHECKSUMMED_FROM, batchBytes - CHECKSUMMED_FROM));
    if (log == null) {
      log =
          logs.apply(
              frame.toString(topicAt + 2, topicBytes, UTF_8) + "-" + frame.getInt(partitionAt));
    }
    boolean isValid = (int) crc.getValue() == frame.getInt(batchAt + CRC_AT);
    long offset =
        isValid
            ? log.append(
                frame.internalNioBuffer(batchAt, batchBytes),
                frame.getInt(batchAt + RECORD_COUNT_AT))
            : -1;
    ByteBuf response = context.alloc().directBuffer().writeInt(0).writeInt(frame.getInt(4));
    response
        .writeBytes(frame, topicAt - 4, partitionAt + 4 - (topicAt - 4))
        .writeShort(isValid ? 0 : 2)
        .writeLong(offset);
    response.writeLong(-1).writeLong(0).writeInt(0).writeShort(-1).writeInt(0);
    context.write(
        response.setInt(0, response.readableBytes() - Integer.BYTES), context.voidPromise());
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    context.flush();
  }
}
