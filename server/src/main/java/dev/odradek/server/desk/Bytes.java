package dev.odradek.server.desk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.server.json.SchemaName;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A key or a value, or its beginning. It is text if it is UTF-8 that can be printed, and otherwise
 * Base64.
 *
 * @param sizeBytes of the whole
 */
@SchemaName("Bytes")
public record Bytes(int sizeBytes, @Nullable String text, @Nullable String base64, boolean isCut) {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cntrl}&&[^\t\r\n]]");

  static @Nullable Bytes of(byte @Nullable [] whole, int maxBytes) {
    if (whole == null) {
      return null;
    }
    int length = Math.min(whole.length, maxBytes);
    boolean isCut = length < whole.length;
    var decoded = CharBuffer.allocate(length);
    // The cut may fall inside a character, which is then left out.
    boolean isUtf8 =
        !UTF_8.newDecoder().decode(ByteBuffer.wrap(whole, 0, length), decoded, !isCut).isError();
    return isUtf8 && !UNPRINTABLE.matcher(decoded.flip()).find()
        ? new Bytes(whole.length, decoded.toString(), null, isCut)
        : new Bytes(
            whole.length,
            null,
            Base64.getEncoder().encodeToString(Arrays.copyOf(whole, length)),
            isCut);
  }
}
