package dev.odradek.server.security;

import static dev.odradek.server.settings.SecurityConfigKeys.SASL_SCRAM_USERS;
import static java.util.Comparator.comparing;

import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.admin.GivenPasswords;
import dev.odradek.metadata.admin.GivenUsers;
import dev.odradek.metadata.settings.Config;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.server.settings.BrokerSettings;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The users in the metadata, as logins see them. */
final class StoredUsers {
  private final Map<String, String> given = new LinkedHashMap<>();
  private final Set<Scram> offeredAnywhere = ConcurrentHashMap.newKeySet();
  private volatile Access access = Access.EMPTY;
  private volatile String secret = "";

  StoredUsers(Config settings) {
    String users = settings.find(SASL_SCRAM_USERS);
    for (String entry : users == null ? List.<String>of() : List.of(users.split(","))) {
      String[] parts = entry.strip().split(":", 2);
      if (parts.length < 2 || parts[0].isBlank() || parts[1].isEmpty()) {
        throw settings.invalid(
            SASL_SCRAM_USERS,
            "has to be name:password, with commas between users and none in a password.");
      }
      given.put(parts[0].strip(), parts[1]);
    }
  }

  Map<String, String> given() {
    return Collections.unmodifiableMap(given);
  }

  /** It waits for the store. */
  void enrol(MetadataStore store, GivenPasswords passwords, BrokerSettings settings) {
    var users = new GivenUsers(store);
    secret = users.secret();
    users.update(passwords, settings.nodeId(), /* speaksForAll= */ settings.ensemble() == null);
  }

  void follow(Access next) {
    access = next;
  }

  /** A listener that has only PLAIN goes by the SCRAM mechanisms of the broker's others. */
  void noteOffered(Set<Scram> scrams) {
    offeredAnywhere.addAll(scrams);
  }

  Credential credentialOrDecoy(String user, Scram scram) {
    Credential decoy = Credential.decoy(scram, user, secret);
    return access.credential(user, scram).orElse(decoy);
  }

  /**
   * Checks a password that came as it is. If any SCRAM mechanisms are offered, only the credentials
   * for those count, as they are the ones that an operator keeps up to date.
   */
  boolean fits(String user, String password, Set<Scram> ofListener) {
    Set<Scram> offered = ofListener.isEmpty() ? offeredAnywhere : ofListener;
    // A wrong password always costs both hashes, so the time tells nothing about the user.
    return Stream.of(Scram.values())
        .sorted(comparing(scram -> !offered.contains(scram)))
        .anyMatch(
            scram ->
                credentialOrDecoy(user, scram).fits(password)
                    && (offered.contains(scram) || offered.isEmpty()));
  }
}
