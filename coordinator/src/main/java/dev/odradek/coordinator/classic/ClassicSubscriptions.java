package dev.odradek.coordinator.classic;

import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.WireReader;
import io.netty.buffer.Unpooled;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the subscribed topics from the protocol metadata of a classic group's members. */
public final class ClassicSubscriptions {
  private static final String CONSUMER = "consumer";

  private ClassicSubscriptions() {}

  /**
   * Returns a test for the subscribed topics, or null if the members are not consumers. If any
   * metadata cannot be read, every topic counts as subscribed.
   */
  public static @Nullable Predicate<String> of(ClassicMembers members, String protocolType) {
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

  /** Reads only the version and the topics, with which every version of a subscription starts. */
  private static void addTopics(byte[] metadata, Set<String> topics) {
    var in = new WireReader(Unpooled.wrappedBuffer(metadata));
    in.int16();
    for (int count = in.count(false); count > 0; count--) {
      topics.add(in.string());
    }
  }
}
