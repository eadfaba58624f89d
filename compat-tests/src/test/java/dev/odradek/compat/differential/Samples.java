package dev.odradek.compat.differential;

import dev.odradek.compat.Wire;
import dev.odradek.protocol.message.ApiKey;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/**
 * Valid requests of every API and version, as key, version and body, for those who would bend them
 * otherwise.
 */
public final class Samples {
  private Samples() {}

  public static List<String> topics() {
    return new Cast(0, 0).topics();
  }

  public static List<byte[]> requests() {
    List<byte[]> all = new ArrayList<>();
    for (Theme theme : Theme.values()) {
      var requests = new Requests(new Cast(0, 0), theme);
      for (ApiKey key : new LinkedHashSet<>(theme.apis)) {
        for (int version = 0; version <= key.highestVersion(); version++) {
          all.add(
              ByteBufUtil.getBytes(
                  Unpooled.buffer()
                      .writeByte(key.id())
                      .writeByte(version)
                      .writeBytes(Wire.body(requests.next(key, version).request(), version))));
        }
      }
    }
    return all;
  }
}
