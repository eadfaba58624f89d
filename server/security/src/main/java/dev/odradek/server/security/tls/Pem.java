package dev.odradek.server.security.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Base64;
import java.util.regex.Pattern;

/** Reads and writes PEM, the text form of keys and certificates. */
final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----([\\w\\s+/=]*)-----END");

  private Pem() {}

  public static String encode(String label, byte[] bytes) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes));
  }

  /**
   * Returns the blocks whose labels end with {@code label}. Their line breaks are restored, because
   * a value in a properties file loses them.
   */
  static InputStream blocks(String text, String label) {
    return new ByteArrayInputStream(
        BLOCK
            .matcher(text)
            .results()
            .filter(block -> block.group(1).endsWith(label))
            .map(block -> encode(block.group(1), Base64.getMimeDecoder().decode(block.group(2))))
            .collect(joining())
            .getBytes(UTF_8));
  }
}
