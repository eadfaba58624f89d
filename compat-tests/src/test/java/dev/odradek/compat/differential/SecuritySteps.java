package dev.odradek.compat.differential;

import dev.odradek.protocol.message.AlterClientQuotasRequest;
import dev.odradek.protocol.message.AlterUserScramCredentialsRequest;
import dev.odradek.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialDeletion;
import dev.odradek.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialUpsertion;
import dev.odradek.protocol.message.CreateAclsRequest;
import dev.odradek.protocol.message.DeleteAclsRequest;
import dev.odradek.protocol.message.DescribeAclsRequest;
import dev.odradek.protocol.message.DescribeClientQuotasRequest;
import dev.odradek.protocol.message.DescribeUserScramCredentialsRequest;
import java.util.List;
import java.util.stream.Stream;

/**
 * Requests about ACLs, quotas and SCRAM credentials. None of them binds the sender, who is a super
 * user.
 */
record SecuritySteps(Cast cast) {
  private byte oneOf(int... codes) {
    return (byte) codes[cast.dice.nextInt(codes.length)];
  }

  private String user() {
    return cast.prefix + cast.any("ann", "bob");
  }

  private String resource() {
    return cast.any(cast.topic(), cast.topic(), cast.prefix, "*", "kafka-cluster");
  }

  private String orAny(String value) {
    return cast.oneIn(3) ? value : null;
  }

  Step createAcls() {
    return Step.of(
        new CreateAclsRequest()
            .creations(
                cast.some(
                    () ->
                        new CreateAclsRequest.AclCreation()
                            .resourceType(oneOf(2, 2, 2, 3, 4, 5))
                            .resourceName(resource())
                            .resourcePatternType(oneOf(3, 3, 4))
                            .principal("User:" + user())
                            .host(cast.any("*", "192.0.2.1"))
                            .operation(oneOf(2, 3, 4, 8))
                            .permissionType(oneOf(2, 3)))));
  }

  Step describeAcls() {
    return Step.of(
        new DescribeAclsRequest()
            .resourceTypeFilter(oneOf(1, 1, 2, 3))
            .resourceNameFilter(orAny(resource()))
            .patternTypeFilter(oneOf(1, 1, 2, 3, 4))
            .principalFilter(orAny("User:" + user()))
            .hostFilter(orAny("*"))
            .operation(oneOf(1, 1, 1, 3))
            .permissionType(oneOf(1, 1, 3)));
  }

  Step deleteAcls() {
    return Step.of(
        new DeleteAclsRequest()
            .filters(
                cast.some(
                    () ->
                        new DeleteAclsRequest.DeleteAclsFilter()
                            .resourceTypeFilter(oneOf(1, 2, 3))
                            .resourceNameFilter(orAny(resource()))
                            .patternTypeFilter(oneOf(1, 2, 3, 4))
                            .principalFilter(orAny("User:" + user()))
                            .hostFilter(orAny("*"))
                            .operation(oneOf(1, 1, 3))
                            .permissionType(oneOf(1, 1, 3)))));
  }

  /**
   * Each entity has a user and a client id of the episode, so with either one bent it is still not
   * the sender.
   */
  Step alterQuotas() {
    return Step.of(
        new AlterClientQuotasRequest()
            .validateOnly(cast.oneIn(5))
            .entries(
                cast.some(
                    () ->
                        new AlterClientQuotasRequest.EntryData()
                            .entity(
                                Stream.of("user", "client-id")
                                    .map(
                                        type ->
                                            new AlterClientQuotasRequest.EntityData()
                                                .entityType(type)
                                                .entityName(user()))
                                    .toList())
                            .ops(
                                cast.some(
                                    () ->
                                        new AlterClientQuotasRequest.OpData()
                                            .key(
                                                cast.any(
                                                    "producer_byte_rate",
                                                    "consumer_byte_rate",
                                                    "request_percentage",
                                                    "connection_creation_rate"))
                                            .value(cast.any(1000.0, 1000.0, 2000.0, 10.5))
                                            .remove(cast.oneIn(4)))))));
  }

  Step describeQuotas() {
    return Step.of(
        new DescribeClientQuotasRequest()
            .strict(cast.oneIn(3))
            .components(
                cast.some(
                    () -> {
                      byte match = oneOf(0, 1, 2);
                      return new DescribeClientQuotasRequest.ComponentData()
                          .entityType(cast.any("user", "user", "client-id", "ip"))
                          .matchType(match)
                          .match(match == 0 ? user() : null);
                    })));
  }

  Step alterCredentials() {
    byte mechanism = oneOf(1, 2);
    return Step.of(
        new AlterUserScramCredentialsRequest()
            .deletions(
                cast.oneIn(3)
                    ? List.of(new ScramCredentialDeletion().name(user()).mechanism(oneOf(1, 2)))
                    : List.of())
            .upsertions(
                cast.oneIn(4)
                    ? List.of()
                    : cast.some(
                        () ->
                            new ScramCredentialUpsertion()
                                .name(user())
                                .mechanism(mechanism)
                                .iterations(cast.any(4096, 4096, 16384))
                                .salt(new byte[16])
                                .saltedPassword(new byte[32 * mechanism]))));
  }

  Step describeCredentials() {
    return Step.of(
        new DescribeUserScramCredentialsRequest()
            .users(
                cast.oneIn(3)
                    ? null
                    : cast.some(
                        () -> new DescribeUserScramCredentialsRequest.UserName().name(user()))));
  }
}
