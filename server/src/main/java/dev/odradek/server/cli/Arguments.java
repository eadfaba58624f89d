package dev.odradek.server.cli;

import static dev.odradek.platform.UserText.quote;

import dev.odradek.server.settings.SettingsFile;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A command line, read from left to right. {@code --flag=value} reads as {@code --flag value}. */
final class Arguments {
  private final Deque<String> words;
  private String flag = "";
  private String lastFlag = "";
  private @Nullable String attachedValue;

  Arguments(String[] words) {
    this.words = new ArrayDeque<>(List.of(words));
  }

  boolean hasNext() {
    return !words.isEmpty();
  }

  String next() {
    String word = words.remove();
    lastFlag = flag;
    int equals = word.startsWith("--") ? word.indexOf('=') : -1;
    flag = equals < 0 ? word : word.substring(0, equals);
    attachedValue = equals < 0 ? null : word.substring(equals + 1);
    return flag;
  }

  /** For a flag that takes no value. {@code --tls=false} must not turn TLS on, nor be ignored. */
  boolean isOn() {
    if (attachedValue != null) {
      throw new UsageException(flag + " takes no value.");
    }
    return true;
  }

  /** The value of the flag that was just read. */
  String value() {
    String value =
        attachedValue != null || words.isEmpty() || words.element().startsWith("--")
            ? attachedValue
            : words.remove();
    if (value == null || value.isBlank()) {
      throw new UsageException(flag + " needs a value.");
    }
    return value;
  }

  void putSetting(Map<String, String> settings) {
    String pair = value();
    int equals = pair.indexOf('=');
    if (equals <= 0) {
      throw new UsageException(flag + " needs key=value, not " + quote(pair) + ".");
    }
    settings.put(SettingsFile.key(pair.substring(0, equals)), pair.substring(equals + 1).strip());
  }

  UsageException unknown() {
    boolean mayBeSecret =
        !flag.startsWith("--")
            && (lastFlag.equals("--user")
                || lastFlag.equals("--set")
                || lastFlag.equals("--override"));
    return new UsageException(
        mayBeSecret
            ? "The value of "
                + lastFlag
                + " is followed by another word. Put quotes around a value with spaces."
            : "Unknown argument " + quote(flag) + ".");
  }
}
