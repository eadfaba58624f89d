package dev.odradek.server.jsonl;

import static dev.odradek.platform.Sanitizer.quote;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/** How a JSON string stands for the bytes of a key, a value or a header's value. */
public enum Encoding {
  TEXT,
  BASE64,
  HEX;

  static Encoding named(String field, String name) {
    try {
      return valueOf(name.strip().toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The field %s has to be one of text, base64, hex, not %s.".formatted(field, quote(name)),
          e);
    }
  }

  /** Returns the bytes for which the text stands. {@code what} names the text in an error. */
  byte[] decode(String text, Charset charset, String what) {
    try {
      return switch (this) {
        case TEXT -> encodeStrictly(text, charset);
        case BASE64 -> Base64.getDecoder().decode(text.replaceAll("\\s", ""));
        case HEX -> HexFormat.of().parseHex(text.replaceAll("\\s", ""));
      };
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException(
          "The %s has a \\u escape that is no whole character. Mend it, or give the bytes in Base64."
              .formatted(what),
          e);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The %s is not %s. Mend it, or choose another encoding."
              .formatted(what, this == HEX ? "hex" : "Base64"),
          e);
    }
  }

  private static byte[] encodeStrictly(String text, Charset charset)
      throws CharacterCodingException {
    ByteBuffer encoded = charset.newEncoder().encode(CharBuffer.wrap(text.toCharArray()));
    byte[] bytes = new byte[encoded.remaining()];
    encoded.get(bytes);
    return bytes;
  }
}
