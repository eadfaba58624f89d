package dev.odradek.protocol.message;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The message classes of one {@code kafka-clients} jar, by reflection so that two can coexist. */
record ReferenceCodec(ClassLoader loader) {
  private Class<?> type(String name) throws ReflectiveOperationException {
    return loader.loadClass("org.apache.kafka.common." + name);
  }

  /** Returns the schema of a version, or null if this jar has dropped it. */
  Object schema(String message, int version) throws ReflectiveOperationException {
    return ((Object[]) type("message." + message + "Data").getField("SCHEMAS").get(null))[version];
  }

  Object read(String message, byte[] bytes, int version) throws ReflectiveOperationException {
    Object input =
        type("protocol.ByteBufferAccessor")
            .getConstructor(ByteBuffer.class)
            .newInstance(ByteBuffer.wrap(bytes));
    return type("message." + message + "Data")
        .getConstructor(type("protocol.Readable"), short.class)
        .newInstance(input, (short) version);
  }

  byte[] write(Object message, int version) throws Throwable {
    // Plain reflection would also link the class's other methods, which need Jackson.
    var signature = MethodType.methodType(byte[].class, short.class, type("protocol.Message"));
    byte[] prefixed =
        (byte[])
            MethodHandles.publicLookup()
                .findStatic(type("protocol.MessageUtil"), "toVersionPrefixedBytes", signature)
                .invoke((short) version, message);
    return Arrays.copyOfRange(prefixed, Short.BYTES, prefixed.length);
  }

  static Object call(Object target, String method) {
    try {
      Method found = target.getClass().getMethod(method);
      found.setAccessible(true); // Kafka's types are anonymous classes.
      return found.invoke(target);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  static Object field(Object target, String name) {
    try {
      Field field = target.getClass().getField(name);
      return field.get(target);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
