package dev.odradek.coordinator.classic;

import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.WireReader;
import io.netty.buffer.Unpooled;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The topics that a group's members consume, as far as their opaque metadata tells. */
final class ClassicSubscriptions {
  private static final String CONSUMER = "consumer";

  private ClassicSubscriptions() {}

  /** Null if they are not consumers. Where their metadata cannot be read, every topic counts. */
  static @Nullable Predicate<String> of(ClassicMembers members, String protocolType) {
    if (!members.isEmpty() && !protocolType.equals(CONSUMER)) {
      return null;
    }
    Set<String> topics = new HashSet<>();
    try {
      members
          .all()
          .forEach(
              member -> member.protocols.values().forEach(metadata -> addTopics(metadata, topics)));
    } catch (MalformedException e) {
      return topic -> true;
    }
    return topics::contains;
  }

  /** Every version of a consumer's subscription starts with its version and its topics. */
  private static void addTopics(byte[] metadata, Set<String> topics) {
    var in = new WireReader(Unpooled.wrappedBuffer(metadata));
    in.int16();
    for (int count = in.count(false); count > 0; count--) {
      topics.add(in.string());
    }
  }
}
