package dev.odradek.server.api.security;

import static dev.odradek.metadata.access.Operation.ALTER;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.DUPLICATE_RESOURCE;
import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.UNACCEPTABLE_CREDENTIAL;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_SASL_MECHANISM;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.groupingBy;

import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.admin.ClientAdmin;
import dev.odradek.metadata.admin.GivenPasswords;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.protocol.message.AlterUserScramCredentialsRequest;
import dev.odradek.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialUpsertion;
import dev.odradek.protocol.message.AlterUserScramCredentialsResponse;
import dev.odradek.protocol.message.AlterUserScramCredentialsResponse.AlterUserScramCredentialsResult;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** AlterUserScramCredentials, v0. Each user is changed whole or not at all. */
public record AlterUserScramCredentialsHandler(ClientAdmin admin, GivenPasswords givenPasswords)
    implements ApiHandler<AlterUserScramCredentialsRequest> {
  private static final int MAX_SALT_BYTES = 1024;

  /** With no upsertion, it is a deletion. */
  private record Change(
      String user, byte mechanism, @Nullable ScramCredentialUpsertion upsertion) {}

  @Override
  public CompletableFuture<AlterUserScramCredentialsResponse> handle(
      Caller caller, AlterUserScramCredentialsRequest request) {
    Map<String, List<Change>> byUser =
        Stream.concat(
                request.deletions().stream()
                    .map(each -> new Change(each.name(), each.mechanism(), null)),
                request.upsertions().stream()
                    .map(each -> new Change(each.name(), each.mechanism(), each)))
            .collect(groupingBy(Change::user));
    if (!caller.mayOnCluster(ALTER)) {
      return completedFuture(answer(byUser.keySet(), user -> Refusal.denied(CLUSTER)));
    }
    Map<String, ClientAdmin.Revision> revisions = new HashMap<>();
    byUser.forEach((user, changes) -> revisions.put(user, settings -> apply(changes, settings)));
    revisions.remove("");
    var nameless = new Refusal(UNACCEPTABLE_CREDENTIAL, "A user needs a name.");
    return admin
        .reviseCredentials(revisions, givenPasswords)
        .thenApply(
            refusals ->
                answer(
                    byUser.keySet(),
                    user -> user.isEmpty() ? nameless : refusals.get(ClientEntity.ofUser(user))));
  }

  private static void apply(List<Change> changes, Map<String, String> settings) throws Refusal {
    if (changes.stream().map(Change::mechanism).distinct().count() < changes.size()) {
      throw new Refusal(DUPLICATE_RESOURCE, "The request changes one credential more than once.");
    }
    for (Change change : changes) {
      Scram scram =
          Scram.of(change.mechanism)
              .orElseThrow(
                  () ->
                      new Refusal(
                          UNSUPPORTED_SASL_MECHANISM,
                          "The mechanisms are SCRAM-SHA-256 and SCRAM-SHA-512."));
      if (change.upsertion != null) {
        settings.put(scram.title(), credentialIn(change.upsertion, scram).print());
      } else if (settings.remove(scram.title()) == null) {
        throw new Refusal(
            RESOURCE_NOT_FOUND,
            "The user " + quote(change.user) + " has no credential for " + scram.title() + ".");
      }
    }
  }

  private static Credential credentialIn(ScramCredentialUpsertion asked, Scram scram)
      throws Refusal {
    if (asked.iterations() < Scram.MIN_ITERATIONS || asked.iterations() > Scram.MAX_ITERATIONS) {
      throw new Refusal(
          UNACCEPTABLE_CREDENTIAL,
          "The iterations have to be from "
              + Scram.MIN_ITERATIONS
              + " to "
              + Scram.MAX_ITERATIONS
              + ".");
    }
    if (asked.salt().length == 0
        || asked.salt().length > MAX_SALT_BYTES
        || asked.saltedPassword().length != scram.sizeBytes()) {
      throw new Refusal(
          UNACCEPTABLE_CREDENTIAL,
          "A salt has 1 to %d bytes, and a salted password %d."
              .formatted(MAX_SALT_BYTES, scram.sizeBytes()));
    }
    return Credential.of(scram, asked.salt(), asked.saltedPassword(), asked.iterations());
  }

  private static AlterUserScramCredentialsResponse answer(
      Set<String> users, Function<String, @Nullable Refusal> refusals) {
    List<AlterUserScramCredentialsResult> results = new ArrayList<>();
    for (String user : users) {
      Refusal refusal = refusals.apply(user);
      var result = new AlterUserScramCredentialsResult().user(user).errorMessage(null);
      results.add(
          refusal == null
              ? result
              : result.errorCode(refusal.error()).errorMessage(refusal.getMessage()));
    }
    return new AlterUserScramCredentialsResponse().results(results);
  }
}
