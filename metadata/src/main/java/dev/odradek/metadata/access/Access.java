package dev.odradek.metadata.access;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The ACLs, and the settings of users and client ids, at one moment. */
public final class Access {
  public static final Access EMPTY = new Access(new Acls(Map.of()), Map.of());

  private final Acls acls;
  private final Map<ClientEntity, Map<String, String>> settings;
  private final Map<ClientEntity, Map<Quota, Double>> quotas = new HashMap<>();

  public Access(Acls acls, Map<ClientEntity, Map<String, String>> settings) {
    this.acls = acls;
    this.settings = Collections.unmodifiableMap(settings);
    for (var each : settings.entrySet()) {
      Map<Quota, Double> own = Quota.allIn(each.getValue());
      if (!own.isEmpty()) {
        quotas.put(each.getKey(), Collections.unmodifiableMap(own));
      }
    }
  }

  public Acls acls() {
    return acls;
  }

  /** Credentials and quotas, as they are stored. */
  public Map<ClientEntity, Map<String, String>> settings() {
    return settings;
  }

  /** The names of those with credentials or quotas. */
  public Stream<String> users() {
    return settings.keySet().stream()
        .flatMap(entity -> Stream.ofNullable(entity.user() == null ? null : entity.user().text()))
        .distinct();
  }

  public Optional<Credential> credential(String user, Scram scram) {
    return Credential.among(settings.getOrDefault(ClientEntity.ofUser(user), Map.of()), scram);
  }

  /** Only of the entities that have any. */
  public Map<ClientEntity, Map<Quota, Double>> quotas() {
    return Collections.unmodifiableMap(quotas);
  }
}
