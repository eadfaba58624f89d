package dev.odradek.server.security.sasl;

import static dev.odradek.platform.UserText.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Map;
import java.util.function.BiPredicate;

/** PLAIN (RFC 4616): the password itself. */
public record Plain(BiPredicate<String, String> passwords) implements Examiner {
  /** Checks against passwords by user, in a time that tells nothing of them. */
  public static Plain among(Map<String, String> users) {
    return new Plain(
        (user, password) ->
            MessageDigest.isEqual(
                password.getBytes(UTF_8), users.getOrDefault(user, "\0").getBytes(UTF_8)));
  }

  public static Candidate candidate(String user, String password) {
    return Candidate.saying("\0" + user + "\0" + password);
  }

  @Override
  public Turn answer(String message) throws LoginRefused {
    String[] parts = message.split("\0", 4);
    if (parts.length != 3 || parts[1].isEmpty() || parts[2].isEmpty()) {
      throw LoginRefused.malformed();
    }
    String user = parts[1];
    if (!parts[0].isEmpty() && !parts[0].equals(user)) {
      throw new LoginRefused("the user " + quote(user) + " asks to act as another");
    }
    if (!passwords.test(user, parts[2])) {
      throw LoginRefused.wrongPassword(user);
    }
    return new Turn("", user);
  }
}
