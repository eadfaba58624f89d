package dev.odradek.protocol.message;

import static dev.odradek.protocol.message.ReferenceCodec.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.slf4j.Logger;

/**
 * Compares every version of every message with {@code kafka-clients} 4.4, or 3.9 where 4.4 has
 * dropped the version.
 */
class CodecTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int SAMPLES = 40;

  private interface Check {
    void run(Sample sample) throws Exception;
  }

  @SuppressWarnings("ArrayRecordComponent") // Instances are never compared.
  private record Sample(ApiKey api, String kind, int version, Object theirs, byte[] bytes) {
    Message read(byte[] input) {
      var in = new WireReader(Unpooled.wrappedBuffer(input));
      return kind.equals("Request") ? api.readRequest(in, version) : api.readResponse(in, version);
    }
  }

  @Test
  void aFieldCalledValueCanBeSet() {
    assertThat(new DescribeConfigsResponse.DescribeConfigsSynonym().value("set").value())
        .isEqualTo("set");
  }

  @Test
  void aStringThatCouldNotBeWrittenBackIsRejected() {
    var notUtf8 = new byte[20_000];
    Arrays.fill(notUtf8, (byte) 0xff);

    assertThatThrownBy(
            new WireReader(Unpooled.buffer().writeShort(notUtf8.length).writeBytes(notUtf8))
                ::string)
        .isInstanceOf(MalformedException.class);
  }

  @TestFactory
  List<DynamicTest> weReadWhatKafkaWritesAndWriteTheSameBytes() throws Exception {
    return forEveryVersion(
        sample -> {
          Message ours = sample.read(sample.bytes());

          assertSameValue(ours, sample.theirs(), sample.kind());
          assertThat(write(ours, sample.version())).isEqualTo(sample.bytes());
        });
  }

  @TestFactory
  List<DynamicTest> aTruncatedOrCorruptMessageThrowsNothingButMalformedException()
      throws Exception {
    var random = new Random(SEED);
    return forEveryVersion(
        sample -> {
          byte[] bytes = sample.bytes();
          if (bytes.length == 0) {
            return;
          }
          assertThatThrownBy(() -> sample.read(Arrays.copyOf(bytes, random.nextInt(bytes.length))))
              .isInstanceOf(MalformedException.class);
          bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
          Throwable failure =
              org.assertj.core.api.Assertions.catchThrowable(() -> sample.read(bytes));
          assertThat(Stream.ofNullable(failure)).allMatch(MalformedException.class::isInstance);
        });
  }

  private static List<DynamicTest> forEveryVersion(Check check) throws Exception {
    var current = new ReferenceCodec(CodecTest.class.getClassLoader());
    URL[] jars = {
      Path.of("target/kafka3/kafka-clients.jar").toUri().toURL(),
      Logger.class.getProtectionDomain().getCodeSource().getLocation()
    };
    var older = new ReferenceCodec(new URLClassLoader(jars, ClassLoader.getPlatformClassLoader()));
    List<DynamicTest> tests = new ArrayList<>();
    for (ApiKey api : ApiKey.values()) {
      for (String kind : List.of("Request", "Response")) {
        String name = api.title() + kind;
        // Version 0 of the share APIs was only in an early access, and is not served.
        int lowest = name.startsWith("Share") ? 1 : 0;
        for (int version : IntStream.rangeClosed(lowest, api.highestVersion()).toArray()) {
          ReferenceCodec kafka = current.schema(name, version) == null ? older : current;
          tests.add(
              dynamicTest(
                  name + " v" + version + ", seed " + SEED,
                  () -> {
                    var random = new Random(SEED);
                    for (int i = 0; i < SAMPLES; i++) {
                      byte[] raw = RandomMessageBytes.of(kafka.schema(name, version), random);
                      Object theirs = kafka.read(name, raw, version);
                      check.run(
                          new Sample(api, kind, version, theirs, kafka.write(theirs, version)));
                    }
                  }));
        }
      }
    }
    return tests;
  }

  private static byte[] write(Message message, int version) throws IOException {
    var out = new WireWriter(Unpooled.wrappedBuffer(new byte[1 << 16]).clear());
    message.write(out, version);
    ByteBuf whole = Unpooled.wrappedBuffer(new byte[1 << 16]).clear();
    out.copyTo(whole);
    return ByteBufUtil.getBytes(whole);
  }

  /** Compares the fields by name. Equal bytes would not show that two fields had swapped places. */
  private static void assertSameValue(Object ours, Object theirs, String path) throws Exception {
    if (ours == null || theirs == null) {
      assertThat(ours).as(path).isEqualTo(theirs);
    } else if (ours instanceof List<?> list) {
      Iterator<?> each = ((Iterable<?>) theirs).iterator();
      for (Object element : list) {
        assertSameValue(element, each.next(), path + "[]");
      }
      assertThat(each).as(path).isExhausted();
    } else if (ours instanceof BufferedRecords records) {
      assertThat(records.buffer().nioBuffer()).as(path).isEqualTo(call(theirs, "buffer"));
    } else if (ours instanceof byte[] bytes && theirs instanceof ByteBuffer buffer) {
      assertThat(ByteBuffer.wrap(bytes)).as(path).isEqualTo(buffer);
    } else if (ours instanceof ErrorCode error) {
      assertThat((Object) error.code()).as(path).isEqualTo(theirs);
    } else if (ours instanceof Uuid) {
      assertThat(ours).as(path).hasToString(theirs.toString());
    } else if (ours.getClass().getPackageName().equals(ApiKey.class.getPackageName())) {
      assertSameFields(ours, theirs, path);
    } else {
      assertThat(ours).as(path).isEqualTo(theirs);
    }
  }

  private static void assertSameFields(Object ours, Object theirs, String path) throws Exception {
    for (Field field : theirs.getClass().getDeclaredFields()) {
      String name = field.getName();
      boolean isLink = name.equals("next") || name.equals("prev") || name.startsWith("_");
      if (!Modifier.isStatic(field.getModifiers()) && !isLink) {
        assertSameValue(call(ours, name), call(theirs, name), path + "." + name);
      }
    }
  }
}
