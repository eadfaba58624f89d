package dev.odradek.server.console.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.server.json.SchemaName;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A record's key or value, or a prefix of it, as the API returns it: as text if it is printable
 * UTF-8, and otherwise as Base64.
 *
 * @param sizeBytes the size before truncation
 */
@SchemaName("Bytes")
public record RecordBytes(
    int sizeBytes, @Nullable String text, @Nullable String base64, boolean isCut) {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cntrl}&&[^\t\r\n]]");

  static @Nullable RecordBytes of(byte @Nullable [] bytes, int maxBytes) {
    if (bytes == null) {
      return null;
    }
    int length = Math.min(bytes.length, maxBytes);
    boolean isCut = length < bytes.length;
    var decoded = CharBuffer.allocate(length);
    // Truncation may split a character, which is then left out.
    boolean isUtf8 =
        !UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, 0, length), decoded, !isCut).isError();
    return isUtf8 && !UNPRINTABLE.matcher(decoded.flip()).find()
        ? new RecordBytes(bytes.length, decoded.toString(), null, isCut)
        : new RecordBytes(
            bytes.length,
            null,
            Base64.getEncoder().encodeToString(Arrays.copyOf(bytes, length)),
            isCut);
  }
}
