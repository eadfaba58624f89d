package dev.odradek.protocol.message;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.MessageVisitor;
import dev.odradek.protocol.wire.WireReader;
import dev.odradek.protocol.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.slf4j.Logger;

/** The generated error responses, for random requests in every version of every API. */
class ErrorResponsesTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int SAMPLES = 40;
  private static final ErrorCode ERROR = REQUEST_TIMED_OUT;

  /** The partitions that a message names, and the errors that it carries. */
  private static final class Contents implements MessageVisitor {
    final List<String> partitions = new ArrayList<>();
    final List<ErrorCode> errors = new ArrayList<>();
    private String topic = "";

    Contents(Message message) {
      message.accept(this);
    }

    @Override
    public void topic(String name) {
      topic = name;
    }

    @Override
    public void topicId(Uuid id) {
      topic += "/" + id;
    }

    @Override
    public void partition(int index) {
      partitions.add(topic + "-" + index);
    }

    @Override
    public void group(String id) {}

    @Override
    public void error(ErrorCode error) {
      if (error != NONE) {
        errors.add(error);
      }
    }
  }

  @TestFactory
  List<DynamicTest> theErrorReachesTheClientOnceOrForEveryRequestedPartition() throws Exception {
    var current = new ReferenceCodec(getClass().getClassLoader());
    URL[] jars = {
      Path.of("target/kafka3/kafka-clients.jar").toUri().toURL(),
      Logger.class.getProtectionDomain().getCodeSource().getLocation()
    };
    var older = new ReferenceCodec(new URLClassLoader(jars, ClassLoader.getPlatformClassLoader()));
    List<DynamicTest> tests = new ArrayList<>();
    for (ApiKey api : ApiKey.values()) {
      String name = api.title() + "Request";
      // Before v3, a DescribeLogDirs response has no place for an error of the whole request.
      // Version 0 of the share APIs is not served.
      int firstVersion = api == ApiKey.DESCRIBE_LOG_DIRS ? 3 : name.startsWith("Share") ? 1 : 0;
      for (int version : IntStream.rangeClosed(firstVersion, api.highestVersion()).toArray()) {
        Object schema =
            (current.schema(name, version) == null ? older : current).schema(name, version);
        tests.add(
            dynamicTest(
                name + " v" + version + ", seed " + SEED, () -> check(api, version, schema)));
      }
    }
    return tests;
  }

  private static void check(ApiKey api, int version, Object schema) throws IOException {
    var random = new Random(SEED);
    List<ErrorCode> errors = new ArrayList<>();
    for (int i = 0; i < SAMPLES; i++) {
      ByteBuf bytes = Unpooled.wrappedBuffer(RandomMessageBytes.of(schema, random));
      Message request = api.readRequest(new WireReader(bytes), version);

      ByteBuf written = write(ErrorResponses.of(api, request, ERROR), version);

      var received = new Contents(api.readResponse(new WireReader(written), version));
      if (!received.partitions.isEmpty()) {
        assertThat(received.partitions).isEqualTo(new Contents(request).partitions);
        assertThat(received.errors).hasSizeGreaterThanOrEqualTo(received.partitions.size());
      }
      errors.addAll(received.errors);
    }
    // A single sample may name nothing, and then has nothing to fail.
    assertThat(errors).containsOnly(ERROR);
  }

  private static ByteBuf write(Message message, int version) throws IOException {
    var out = new WireWriter(Unpooled.wrappedBuffer(new byte[1 << 16]).clear());
    message.write(out, version);
    ByteBuf whole = Unpooled.wrappedBuffer(new byte[1 << 16]).clear();
    out.copyTo(whole);
    return whole;
  }

  @Test
  void aFailedFetchFailsItsPartitionsButNotItsSession() {
    var position = new FetchRequest.FetchPartition().partition(3).logStartOffset(7);
    var request =
        new FetchRequest()
            .topics(
                List.of(
                    new FetchRequest.FetchTopic().topic("orders").partitions(List.of(position))))
            .forgottenTopicsData(
                List.of(new FetchRequest.ForgottenTopic().topic("old").partitions(List.of(0))));

    var response = (FetchResponse) ErrorResponses.of(ApiKey.FETCH, request, ERROR);

    assertThat(response.errorCode()).isEqualTo(NONE);
    assertThat(response.responses())
        .flatMap(FetchResponse.FetchableTopicResponse::partitions)
        .map(
            each ->
                tuple(
                    each.partitionIndex(),
                    each.errorCode(),
                    each.highWatermark(),
                    each.logStartOffset()))
        .containsExactly(tuple(3, ERROR, -1L, -1L));
  }

  @Test
  void aFailedCoordinatorLookupNamesItsKeyAndNoBroker() {
    var request = new FindCoordinatorRequest().coordinatorKeys(List.of("billing"));

    var response =
        (FindCoordinatorResponse) ErrorResponses.of(ApiKey.FIND_COORDINATOR, request, ERROR);

    assertThat(response.coordinators())
        .map(each -> tuple(each.key(), each.errorCode(), each.nodeId(), each.port()))
        .containsExactly(tuple("billing", ERROR, -1, -1));
  }

  @Test
  void aConfigResourceIsIdentifiedByItsTypeAndName() {
    var resource =
        new DescribeConfigsRequest.DescribeConfigsResource()
            .resourceType((byte) 2)
            .resourceName("orders");
    var request = new DescribeConfigsRequest().resources(List.of(resource));

    var response =
        (DescribeConfigsResponse) ErrorResponses.of(ApiKey.DESCRIBE_CONFIGS, request, ERROR);

    assertThat(response.results())
        .map(each -> tuple(each.resourceType(), each.resourceName(), each.errorCode()))
        .containsExactly(tuple((byte) 2, "orders", ERROR));
  }

  @Test
  void aUserWithSeveralChangedCredentialsGetsOneResult() {
    var request =
        new AlterUserScramCredentialsRequest()
            .deletions(
                List.of(
                    new AlterUserScramCredentialsRequest.ScramCredentialDeletion().name("alice")))
            .upsertions(
                List.of(
                    new AlterUserScramCredentialsRequest.ScramCredentialUpsertion().name("bob"),
                    new AlterUserScramCredentialsRequest.ScramCredentialUpsertion().name("alice")));

    var response =
        (AlterUserScramCredentialsResponse)
            ErrorResponses.of(ApiKey.ALTER_USER_SCRAM_CREDENTIALS, request, ERROR);

    assertThat(response.results())
        .map(each -> tuple(each.user(), each.errorCode()))
        .containsExactly(tuple("alice", ERROR), tuple("bob", ERROR));
  }
}
