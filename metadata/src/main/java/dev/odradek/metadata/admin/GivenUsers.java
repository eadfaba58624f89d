package dev.odradek.metadata.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.layout.ClientNodes;
import dev.odradek.metadata.layout.SettingsNodes;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.StartupException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Stores the users that a broker's settings give. A password is stored when it is first given, and
 * not again, so what an operator does to the user afterwards outlasts a restart.
 */
public record GivenUsers(MetadataStore store) {
  public void store(String name, String password) {
    String memory = ClientNodes.givenUser(name);
    if (Credential.among(SettingsNodes.parseLeniently(store.read(memory)), Scram.SHA_256)
        .filter(last -> last.fits(password))
        .isPresent()) {
      return;
    }
    Map<String, String> credentials =
        Stream.of(Scram.values())
            .collect(toMap(Scram::title, scram -> Credential.of(scram, password).print()));
    for (String path : List.of(ClientNodes.path(ClientEntity.ofUser(name)), memory)) {
      ClientAdmin.revise(store, path, settings -> settings.putAll(credentials))
          .ifPresent(GivenUsers::fail);
    }
  }

  /** For a credential that a folder was formatted with. */
  public void storeOnce(String name, String mechanism, String credential) {
    String memory = ClientNodes.givenUser(name);
    if (!SettingsNodes.parseLeniently(store.read(memory)).containsKey(mechanism)) {
      for (String path : List.of(ClientNodes.path(ClientEntity.ofUser(name)), memory)) {
        ClientAdmin.revise(store, path, settings -> settings.put(mechanism, credential))
            .ifPresent(GivenUsers::fail);
      }
    }
  }

  /** Those that were once given, are not among the names, and still have a credential. */
  public List<String> stillStoredBesides(Set<String> names) {
    return ClientNodes.givenUsers(store).stream()
        .filter(name -> !names.contains(name))
        .filter(
            name ->
                Stream.of(Scram.values())
                    .map(Scram::title)
                    .anyMatch(
                        SettingsNodes.parseLeniently(
                                store.read(ClientNodes.path(ClientEntity.ofUser(name))))
                            ::containsKey))
        .toList();
  }

  /** The same on every broker, and after every restart. It is made on first use. */
  public String secret() {
    new NodeEdit(store, ClientNodes.GIVEN_USERS)
        .apply(
            node ->
                node == null || node.data().isEmpty() ? UUID.randomUUID().toString() : node.data())
        .ifPresent(GivenUsers::fail);
    return requireNonNull(store.read(ClientNodes.GIVEN_USERS)).data();
  }

  private static void fail(Refusal refusal) {
    throw new StartupException(
        "Cannot store the users of sasl.scram.users or --add-scram. " + refusal.getMessage());
  }
}
