package dev.odradek.server.security;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.SecuritySetting.SASL_SCRAM_USERS;

import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.admin.GivenUsers;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.server.settings.SecurityValues;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The users in the metadata, as logins see them. */
final class StoredUsers {
  private static final Logger LOG = LoggerFactory.getLogger(StoredUsers.class);

  private final Map<String, String> given = new LinkedHashMap<>();
  private volatile Access access = Access.EMPTY;
  private volatile String secret = "";

  StoredUsers(SecurityValues settings) {
    for (String entry : settings.list(SASL_SCRAM_USERS)) {
      String[] parts = entry.strip().split(":", 2);
      if (parts.length < 2 || parts[0].isBlank() || parts[1].isEmpty()) {
        throw settings.invalid(
            SASL_SCRAM_USERS,
            "has to be name:password, with commas between users and none in a password.");
      }
      given.put(parts[0].strip(), parts[1]);
    }
  }

  /** It waits for the store. */
  void enrol(MetadataStore store) {
    var users = new GivenUsers(store);
    secret = users.secret();
    given.forEach(users::store);
    if (!given.isEmpty()) {
      users
          .stillStoredBesides(given.keySet())
          .forEach(
              name ->
                  LOG.warn(
                      "The user {} is no longer given, but is still stored and can log in. Delete its SCRAM credentials with kafka-configs.sh if it should not.",
                      quote(name)));
    }
  }

  void follow(Access next) {
    access = next;
  }

  Credential credentialOrDecoy(String user, Scram scram) {
    Credential decoy = Credential.decoy(scram, user, secret);
    return access.credential(user, scram).orElse(decoy);
  }

  boolean fits(String user, String password) {
    boolean hasOnlyLongHash =
        access.credential(user, Scram.SHA_256).isEmpty()
            && access.credential(user, Scram.SHA_512).isPresent();
    return credentialOrDecoy(user, hasOnlyLongHash ? Scram.SHA_512 : Scram.SHA_256).fits(password);
  }
}
