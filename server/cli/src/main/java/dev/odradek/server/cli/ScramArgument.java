package dev.odradek.server.cli;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.security.ScramCredential;
import dev.odradek.metadata.security.ScramMechanism;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the value of {@code --add-scram}. No error quotes it, because it holds a password. */
final class ScramArgument {
  private static final Pattern SYNTAX = Pattern.compile("(SCRAM-SHA-256|SCRAM-SHA-512)=\\[(.*)]");
  private static final Pattern PART =
      Pattern.compile(
          "\\G\\s*(name|password|salt|saltedpassword|iterations)=(?:\"([^\"]*)\"|([^,]*))(?:,|$)");

  private ScramArgument() {}

  /** Returns the credential, under the key that it has in the bootstrap metadata. */
  static Map<String, String> parse(String text) {
    Matcher syntax = SYNTAX.matcher(text.strip());
    if (!syntax.matches()) {
      throw malformed();
    }
    Map<String, String> parts = new HashMap<>();
    Matcher part = PART.matcher(syntax.group(2));
    int end = 0;
    while (part.find()) {
      parts.put(part.group(1), requireNonNullElse(part.group(2), part.group(3)));
      end = part.end();
    }
    String name = parts.getOrDefault("name", "");
    if (name.isEmpty() || end < syntax.group(2).length()) {
      throw malformed();
    }
    ScramMechanism scram =
        syntax.group(1).equals(ScramMechanism.SHA_256.mechanismName())
            ? ScramMechanism.SHA_256
            : ScramMechanism.SHA_512;
    try {
      return Map.of(scram.mechanismName() + "." + name, credential(scram, parts).serialize());
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  private static ScramCredential credential(ScramMechanism scram, Map<String, String> parts) {
    int iterations =
        Integer.parseInt(
            parts.getOrDefault("iterations", String.valueOf(ScramMechanism.MIN_ITERATIONS)));
    String password = parts.getOrDefault("password", "");
    String salted = parts.get("saltedpassword");
    String saltText = parts.get("salt");
    if (iterations < ScramMechanism.MIN_ITERATIONS
        || iterations > ScramMechanism.MAX_ITERATIONS
        || (salted == null ? password.isEmpty() : saltText == null)) {
      throw malformed();
    }
    Base64.Decoder base64 = Base64.getDecoder();
    byte[] salt = saltText == null ? ScramCredential.newSalt() : base64.decode(saltText);
    return ScramCredential.of(
        scram,
        salt,
        salted == null ? scram.saltedPassword(password, salt, iterations) : base64.decode(salted),
        iterations);
  }

  private static UsageException malformed() {
    return new UsageException(
        "--add-scram needs SCRAM-SHA-256 or SCRAM-SHA-512, and =[name=N,password=P]. It may have iterations from %d to %d, and a salt and a saltedpassword in Base64."
            .formatted(ScramMechanism.MIN_ITERATIONS, ScramMechanism.MAX_ITERATIONS));
  }
}
