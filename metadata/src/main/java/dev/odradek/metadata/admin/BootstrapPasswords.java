package dev.odradek.metadata.admin;

import dev.odradek.metadata.security.ScramCredential;
import dev.odradek.metadata.security.ScramMechanism;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The passwords that {@code sasl.scram.users} configures on this broker.
 *
 * <p>Each is stored as two credentials, one for each SCRAM mechanism, although the operator wrote
 * down one password. So when either credential is changed or deleted, the other has to go too, or
 * the old password would still work.
 *
 * @param enabledMechanisms the SCRAM mechanisms of the broker's listeners
 */
public record BootstrapPasswords(
    Map<String, String> byUser, Set<ScramMechanism> enabledMechanisms) {
  /**
   * Removes the remaining credential of a bootstrap password from a user's config, if an operator
   * has changed or deleted the other. Returns true if a credential was removed.
   */
  boolean removeIfReplaced(String user, BootstrapUser bootstrapUser, Map<String, String> config) {
    return !bootstrapUser.isFromFormat()
        && Stream.of(ScramMechanism.values())
            .anyMatch(scram -> isReplaced(user, scram, bootstrapUser, config))
        && bootstrapUser.removeFrom(config);
  }

  private boolean isReplaced(
      String user, ScramMechanism scram, BootstrapUser bootstrapUser, Map<String, String> config) {
    String original = bootstrapUser.credentials().get(scram.mechanismName());
    if (original == null || original.equals(config.get(scram.mechanismName()))) {
      return false;
    }
    String password = byUser.get(user);
    return ScramCredential.fromConfig(config, scram)
        // Set-up scripts often store the same password again, which replaces nothing.
        .map(stored -> password == null || !stored.matchesPassword(password))
        // Deleting the credential of a mechanism that is not enabled does not revoke the password.
        .orElse(enabledMechanisms.isEmpty() || enabledMechanisms.contains(scram));
  }

  @Override
  public String toString() {
    return "The passwords of " + byUser.keySet();
  }
}
