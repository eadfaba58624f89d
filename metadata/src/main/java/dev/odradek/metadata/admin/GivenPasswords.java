package dev.odradek.metadata.admin;

import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The passwords that a broker's settings give.
 *
 * <p>Each is stored as two credentials, one for each SCRAM mechanism, although the operator wrote
 * down one password. So when either credential is changed or deleted, the other has to go too.
 *
 * @param offered the SCRAM mechanisms of the broker's listeners
 */
public record GivenPasswords(Map<String, String> byUser, Set<Scram> offered) {
  /**
   * Removes what is left of a given password from a user's settings, if an operator has changed or
   * deleted a part of it. Returns true if a credential was removed.
   */
  boolean removeIfReplaced(String user, GivenUser given, Map<String, String> settings) {
    return !given.isFormatted()
        && Stream.of(Scram.values()).anyMatch(scram -> isReplaced(user, scram, given, settings))
        && given.removeFrom(settings);
  }

  private boolean isReplaced(
      String user, Scram scram, GivenUser given, Map<String, String> settings) {
    String original = given.credentials().get(scram.title());
    if (original == null || original.equals(settings.get(scram.title()))) {
      return false;
    }
    String password = byUser.get(user);
    return Credential.among(settings, scram)
        // Set-up scripts often store the same password again.
        .map(stored -> password == null || !stored.fits(password))
        // Deleting the credential of the mechanism that is not in use only tidies up.
        .orElse(offered.isEmpty() || offered.contains(scram));
  }

  @Override
  public String toString() {
    return "The passwords of " + byUser.keySet();
  }
}
