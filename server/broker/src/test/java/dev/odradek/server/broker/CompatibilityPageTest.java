package dev.odradek.server.broker;

import dev.odradek.platform.GeneratedPage;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.wire.WireReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompatibilityPageTest {
  @Test
  void thePageListsWhatARunningBrokerAdvertises(@TempDir Path logDir) throws IOException {
    var table =
        new StringBuilder("\n## APIs that are served\n\n| API | Key | Versions |\n|---|--:|--:|\n");
    for (var api : advertised(logDir).apiKeys()) {
      table.append(
          "| %s | %d | %s |\n"
              .formatted(
                  ApiKey.of(api.apiKey()).title(),
                  api.apiKey(),
                  api.maxVersion() == api.minVersion()
                      ? String.valueOf(api.minVersion())
                      : api.minVersion() + "-" + api.maxVersion()));
    }

    GeneratedPage.assertEndsWith("compatibility.md", table.toString());
  }

  private static ApiVersionsResponse advertised(Path logDir) throws IOException {
    try (Broker broker =
            Broker.start(
                Map.of("listeners", "PLAINTEXT://localhost:0", "log.dirs", logDir.toString()));
        var socket = new Socket("localhost", broker.port())) {
      // The frame's size, ApiVersions v0, a correlation id, and an empty client id.
      socket
          .getOutputStream()
          .write(HexFormat.of().parseHex("0000000a" + "00120000" + "00000001" + "0000"));
      var in = new DataInputStream(socket.getInputStream());
      ByteBuf response =
          Unpooled.wrappedBuffer(in.readNBytes(in.readInt())).skipBytes(Integer.BYTES);
      return ApiVersionsResponse.read(new WireReader(response), 0);
    }
  }
}
