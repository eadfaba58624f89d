package dev.odradek.metadata.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.regex.Pattern;

/** Escapes any text for use as a znode's name, in the same way as Kafka where Kafka has one. */
final class ZNodeName {
  private static final Pattern NEEDS_ESCAPE = Pattern.compile("[%/]|[^ -~]");
  private static final Pattern BROKEN_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

  private ZNodeName() {}

  static String encodeResource(String text) {
    return withoutDots(
        NEEDS_ESCAPE.matcher(text).replaceAll(match -> URLEncoder.encode(match.group(), UTF_8)));
  }

  static String encodeClient(String text) {
    return withoutDots(URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A"));
  }

  private static String withoutDots(String name) {
    return name.equals(".") || name.equals("..") ? name.replace(".", "%2E") : name;
  }

  /** Decodes a name. One that someone wrote without valid escapes is returned as it is. */
  static String decode(String name) {
    return BROKEN_ESCAPE.matcher(name).find()
        ? name
        : URLDecoder.decode(name.replace("+", "%2B"), UTF_8);
  }
}
