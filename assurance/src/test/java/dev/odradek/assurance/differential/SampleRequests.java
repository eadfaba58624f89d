package dev.odradek.assurance.differential;

import dev.odradek.compat.WireClient;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/**
 * Valid requests of every API and version, each as its key, version and body. They are the fuzzer's
 * seeds.
 */
public final class SampleRequests {
  /** The id that the requests have for every topic. */
  public static final Uuid TOPIC_ID = EpisodeContext.UNKNOWN_ID;

  private SampleRequests() {}

  public static List<String> topics() {
    return new EpisodeContext(0, 0).topics();
  }

  public static List<byte[]> requests() {
    List<byte[]> all = new ArrayList<>();
    for (ApiMix mix : ApiMix.values()) {
      var requests = new RequestGenerator(new EpisodeContext(0, 0), mix);
      for (ApiKey key : new LinkedHashSet<>(mix.apis)) {
        for (int version = 0; version <= key.highestVersion(); version++) {
          all.add(
              ByteBufUtil.getBytes(
                  Unpooled.buffer()
                      .writeByte(key.id())
                      .writeByte(version)
                      .writeBytes(
                          WireClient.body(requests.next(key, version).request(), version))));
        }
      }
    }
    return all;
  }
}
