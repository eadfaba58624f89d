package dev.odradek.server.security;

import static dev.odradek.server.config.SecurityConfigKeys.SASL_SCRAM_USERS;
import static java.util.Comparator.comparing;

import dev.odradek.metadata.admin.BootstrapPasswords;
import dev.odradek.metadata.admin.BootstrapScramUsers;
import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.security.ScramCredential;
import dev.odradek.metadata.security.ScramMechanism;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.server.config.BrokerConfig;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The users in the metadata, as logins see them. */
final class ScramCredentialProvider {
  private final Map<String, String> bootstrapPasswords = new LinkedHashMap<>();
  private final Set<ScramMechanism> enabledOnAnyListener = ConcurrentHashMap.newKeySet();
  private volatile SecuritySnapshot security = SecuritySnapshot.EMPTY;
  private volatile String decoySecret = "";

  ScramCredentialProvider(Config config) {
    String users = config.find(SASL_SCRAM_USERS);
    for (String entry : users == null ? List.<String>of() : List.of(users.split(","))) {
      String[] parts = entry.strip().split(":", 2);
      if (parts.length < 2 || parts[0].isBlank() || parts[1].isEmpty()) {
        throw config.invalid(
            SASL_SCRAM_USERS,
            "has to be name:password, with commas between users and none in a password.");
      }
      bootstrapPasswords.put(parts[0].strip(), parts[1]);
    }
  }

  Map<String, String> bootstrapPasswords() {
    return Collections.unmodifiableMap(bootstrapPasswords);
  }

  /** It waits for the store. */
  void storeBootstrapUsers(MetadataStore store, BootstrapPasswords passwords, BrokerConfig config) {
    var users = new BootstrapScramUsers(store);
    decoySecret = users.clusterSecret();
    users.reconcile(passwords, config.nodeId(), /* speaksForAll= */ config.ensemble() == null);
  }

  void update(SecuritySnapshot next) {
    security = next;
  }

  /** A listener that has only PLAIN goes by the SCRAM mechanisms of the broker's others. */
  void addEnabledMechanisms(Set<ScramMechanism> scrams) {
    enabledOnAnyListener.addAll(scrams);
  }

  ScramCredential credentialOrDecoy(String user, ScramMechanism scram) {
    ScramCredential decoy = ScramCredential.decoy(scram, user, decoySecret);
    return security.credential(user, scram).orElse(decoy);
  }

  /**
   * Checks a password that came as it is. If any SCRAM mechanisms are offered, only the credentials
   * for those count, as they are the ones that an operator keeps up to date.
   */
  boolean verifyPassword(String user, String password, Set<ScramMechanism> enabledOnListener) {
    Set<ScramMechanism> enabled =
        enabledOnListener.isEmpty() ? enabledOnAnyListener : enabledOnListener;
    // A wrong password always costs both hashes, so the time tells nothing about the user.
    return Stream.of(ScramMechanism.values())
        .sorted(comparing(scram -> !enabled.contains(scram)))
        .anyMatch(
            scram ->
                credentialOrDecoy(user, scram).matchesPassword(password)
                    && (enabled.contains(scram) || enabled.isEmpty()));
  }
}
