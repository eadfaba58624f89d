package dev.odradek.server.lab.failure;

import static dev.odradek.server.lab.failure.Failures.each;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.AlterClientQuotasRequest;
import dev.odradek.protocol.message.AlterClientQuotasResponse;
import dev.odradek.protocol.message.AlterConfigsRequest;
import dev.odradek.protocol.message.AlterConfigsResponse;
import dev.odradek.protocol.message.AlterUserScramCredentialsRequest;
import dev.odradek.protocol.message.AlterUserScramCredentialsResponse;
import dev.odradek.protocol.message.AlterUserScramCredentialsResponse.AlterUserScramCredentialsResult;
import dev.odradek.protocol.message.CreateAclsRequest;
import dev.odradek.protocol.message.CreateAclsResponse;
import dev.odradek.protocol.message.CreateAclsResponse.AclCreationResult;
import dev.odradek.protocol.message.CreatePartitionsRequest;
import dev.odradek.protocol.message.CreatePartitionsResponse;
import dev.odradek.protocol.message.CreatePartitionsResponse.CreatePartitionsTopicResult;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.CreateTopicsResponse;
import dev.odradek.protocol.message.CreateTopicsResponse.CreatableTopicResult;
import dev.odradek.protocol.message.DeleteAclsRequest;
import dev.odradek.protocol.message.DeleteAclsResponse;
import dev.odradek.protocol.message.DeleteAclsResponse.DeleteAclsFilterResult;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DeleteTopicsResponse;
import dev.odradek.protocol.message.DeleteTopicsResponse.DeletableTopicResult;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.DescribeConfigsResponse;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import dev.odradek.protocol.message.DescribeTopicPartitionsRequest;
import dev.odradek.protocol.message.DescribeTopicPartitionsResponse;
import dev.odradek.protocol.message.DescribeTopicPartitionsResponse.DescribeTopicPartitionsResponseTopic;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest;
import dev.odradek.protocol.message.IncrementalAlterConfigsResponse;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.MetadataResponse.MetadataResponseTopic;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** For the APIs that list topics, resources or users. */
record AdminFailures(ErrorCode error) {
  MetadataResponse of(MetadataRequest request) {
    return new MetadataResponse()
        .topics(
            each(
                request.topics(),
                topic ->
                    new MetadataResponseTopic()
                        .name(topic.name())
                        .topicId(topic.topicId())
                        .errorCode(error)));
  }

  DescribeTopicPartitionsResponse of(DescribeTopicPartitionsRequest request) {
    return new DescribeTopicPartitionsResponse()
        .topics(
            each(
                request.topics(),
                topic ->
                    new DescribeTopicPartitionsResponseTopic()
                        .name(topic.name())
                        .errorCode(error)));
  }

  CreateTopicsResponse of(CreateTopicsRequest request) {
    return new CreateTopicsResponse()
        .topics(
            each(
                request.topics(),
                topic -> new CreatableTopicResult().name(topic.name()).errorCode(error)));
  }

  CreatePartitionsResponse of(CreatePartitionsRequest request) {
    return new CreatePartitionsResponse()
        .results(
            each(
                request.topics(),
                topic -> new CreatePartitionsTopicResult().name(topic.name()).errorCode(error)));
  }

  DeleteTopicsResponse of(DeleteTopicsRequest request) {
    return new DeleteTopicsResponse()
        .responses(
            request.topics().isEmpty()
                ? each(
                    request.topicNames(),
                    name -> new DeletableTopicResult().name(name).errorCode(error))
                : each(
                    request.topics(),
                    topic ->
                        new DeletableTopicResult()
                            .name(topic.name())
                            .topicId(topic.topicId())
                            .errorCode(error)));
  }

  DescribeConfigsResponse of(DescribeConfigsRequest request) {
    return new DescribeConfigsResponse()
        .results(
            each(
                request.resources(),
                resource ->
                    new DescribeConfigsResult()
                        .resourceType(resource.resourceType())
                        .resourceName(resource.resourceName())
                        .errorCode(error)));
  }

  AlterConfigsResponse of(AlterConfigsRequest request) {
    return new AlterConfigsResponse()
        .responses(
            each(
                request.resources(),
                resource ->
                    new AlterConfigsResponse.AlterConfigsResourceResponse()
                        .resourceType(resource.resourceType())
                        .resourceName(resource.resourceName())
                        .errorCode(error)));
  }

  IncrementalAlterConfigsResponse of(IncrementalAlterConfigsRequest request) {
    return new IncrementalAlterConfigsResponse()
        .responses(
            each(
                request.resources(),
                resource ->
                    new IncrementalAlterConfigsResponse.AlterConfigsResourceResponse()
                        .resourceType(resource.resourceType())
                        .resourceName(resource.resourceName())
                        .errorCode(error)));
  }

  CreateAclsResponse of(CreateAclsRequest request) {
    return new CreateAclsResponse()
        .results(each(request.creations(), acl -> new AclCreationResult().errorCode(error)));
  }

  DeleteAclsResponse of(DeleteAclsRequest request) {
    return new DeleteAclsResponse()
        .filterResults(
            each(request.filters(), filter -> new DeleteAclsFilterResult().errorCode(error)));
  }

  AlterClientQuotasResponse of(AlterClientQuotasRequest request) {
    return new AlterClientQuotasResponse()
        .entries(
            each(
                request.entries(),
                entry ->
                    new AlterClientQuotasResponse.EntryData()
                        .errorCode(error)
                        .entity(
                            each(
                                entry.entity(),
                                part ->
                                    new AlterClientQuotasResponse.EntityData()
                                        .entityType(part.entityType())
                                        .entityName(part.entityName())))));
  }

  AlterUserScramCredentialsResponse of(AlterUserScramCredentialsRequest request) {
    Set<String> users = new LinkedHashSet<>();
    request.deletions().forEach(deletion -> users.add(deletion.name()));
    request.upsertions().forEach(upsertion -> users.add(upsertion.name()));
    return new AlterUserScramCredentialsResponse()
        .results(
            each(
                List.copyOf(users),
                user -> new AlterUserScramCredentialsResult().user(user).errorCode(error)));
  }
}
