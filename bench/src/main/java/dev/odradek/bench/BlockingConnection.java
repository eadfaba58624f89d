package dev.odradek.bench;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** A blocking connection to a broker, which uses Odradek's own codec. */
final class BlockingConnection implements AutoCloseable {
  private final Socket socket;
  private final DataInputStream in;

  BlockingConnection(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(120_000);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  static byte[] frame(ApiKey key, int version, Message request) throws IOException {
    var out =
        new WireWriter(
            Unpooled.buffer().writeInt(0).writeShort(key.id()).writeShort(version).writeInt(0));
    out.string("bench");
    if (key.isFlexible(version)) {
      out.unsignedVarint(0);
    }
    request.write(out, version);
    ByteBuf frame = Unpooled.buffer();
    out.copyTo(frame);
    return ByteBufUtil.getBytes(frame.setInt(0, frame.readableBytes() - Integer.BYTES));
  }

  void send(byte[] frame) throws IOException {
    socket.getOutputStream().write(frame);
  }

  WireReader response() throws IOException {
    var bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return new WireReader(Unpooled.wrappedBuffer(bytes).skipBytes(Integer.BYTES));
  }

  Message sendAndReceive(ApiKey key, int version, Message request) throws IOException {
    send(frame(key, version, request));
    return receive(key, version);
  }

  Message receive(ApiKey key, int version) throws IOException {
    WireReader response = response();
    if (key.isFlexible(version)) {
      response.unsignedVarint();
    }
    return key.readResponse(response, version);
  }

  static void check(ErrorCode error, String what) throws IOException {
    if (error != NONE) {
      throw new IOException(what + " failed with " + error);
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
