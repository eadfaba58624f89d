package dev.odradek.server.cli;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of {@code --add-scram}. No message quotes it, as it holds a password. */
final class ScramArgument {
  private static final Pattern FORM = Pattern.compile("(SCRAM-SHA-256|SCRAM-SHA-512)=\\[(.*)]");
  private static final Pattern PART =
      Pattern.compile(
          "\\G\\s*(name|password|salt|saltedpassword|iterations)=(?:\"([^\"]*)\"|([^,]*))(?:,|$)");

  private ScramArgument() {}

  /** Gives the credential, under the name that a charter has for it. */
  static Map<String, String> parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      throw malformed();
    }
    Map<String, String> parts = new HashMap<>();
    Matcher part = PART.matcher(form.group(2));
    int end = 0;
    while (part.find()) {
      parts.put(part.group(1), requireNonNullElse(part.group(2), part.group(3)));
      end = part.end();
    }
    String name = parts.getOrDefault("name", "");
    if (name.isEmpty() || end < form.group(2).length()) {
      throw malformed();
    }
    Scram scram = form.group(1).equals(Scram.SHA_256.title()) ? Scram.SHA_256 : Scram.SHA_512;
    try {
      return Map.of(scram.title() + "." + name, credential(scram, parts).print());
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  private static Credential credential(Scram scram, Map<String, String> parts) {
    int iterations =
        Integer.parseInt(parts.getOrDefault("iterations", String.valueOf(Scram.MIN_ITERATIONS)));
    String password = parts.getOrDefault("password", "");
    String salted = parts.get("saltedpassword");
    String saltText = parts.get("salt");
    if (iterations < Scram.MIN_ITERATIONS
        || iterations > Scram.MAX_ITERATIONS
        || (salted == null ? password.isEmpty() : saltText == null)) {
      throw malformed();
    }
    Base64.Decoder base64 = Base64.getDecoder();
    byte[] salt = saltText == null ? Credential.newSalt() : base64.decode(saltText);
    return Credential.of(
        scram,
        salt,
        salted == null ? scram.saltedPassword(password, salt, iterations) : base64.decode(salted),
        iterations);
  }

  private static UsageException malformed() {
    return new UsageException(
        "--add-scram needs SCRAM-SHA-256 or SCRAM-SHA-512, and =[name=N,password=P]. It may have iterations from %d to %d, and a salt and a saltedpassword in Base64."
            .formatted(Scram.MIN_ITERATIONS, Scram.MAX_ITERATIONS));
  }
}
