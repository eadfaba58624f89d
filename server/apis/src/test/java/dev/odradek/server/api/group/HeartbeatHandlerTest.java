package dev.odradek.server.api.group;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.membership.ConsumerGroupConfig;
import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.ShareMembershipConfig;
import dev.odradek.coordinator.membership.StreamsGroupConfig;
import dev.odradek.coordinator.runtime.CoordinatorContext;
import dev.odradek.coordinator.runtime.CoordinatorLog;
import dev.odradek.coordinator.runtime.CoordinatorRuntime;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.HeartbeatRequest;
import dev.odradek.server.request.RequestContext;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HeartbeatHandlerTest {
  /** Returns an instance whose methods all give this result. */
  private static <T> T returning(Class<T> type, Object result) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> result));
  }

  @Test
  void aMemberGoesOnWhileItsCoordinatorIsLoading() {
    var clock = new ManualClock();
    CoordinatorLog neverReadable = returning(CoordinatorLog.class, new CompletableFuture<>());
    var groups =
        new GroupCoordinator(
            new CoordinatorContext(
                1,
                4 << 20,
                (name, epoch) -> neverReadable,
                clock,
                Runnable::run,
                () -> completedFuture(null)),
            new GroupCoordinatorConfig(
                0,
                60_000,
                0,
                10,
                60_000,
                new ConsumerGroupConfig(45_000, 5000, 10, List.of("uniform"), true, true),
                () -> new ShareMembershipConfig(45_000, 5000, 3),
                () -> new StreamsGroupConfig(45_000, 5000, 10, 0, 0, 60_000, 10_000, List.of())),
            Runnable::run);
    var partition =
        new PartitionRegistration(
            0, List.of(1), new LeaderAndIsr(1, 0, List.of(1), List.of(), Map.of()), 0);
    var offsets =
        new Topic(Topic.CONSUMER_OFFSETS, new Uuid(2, 2), List.of(partition), Map.of(), 0);
    groups.onChange(
        new ClusterSnapshot(
            "",
            1,
            new TreeMap<>(),
            Map.of(offsets.name(), offsets),
            Map.of(offsets.id(), offsets),
            Map.of(),
            Map.of(),
            Map.of(),
            SecuritySnapshot.EMPTY,
            FeatureLevels.NONE));
    RequestContext authorized = returning(RequestContext.class, true);

    var response =
        new HeartbeatHandler(groups)
            .handle(authorized, new HeartbeatRequest().groupId("g").memberId("m"));
    clock.advance(Duration.ofMillis(CoordinatorRuntime.MAX_WAIT_MS));

    assertThat(response).isCompletedWithValueMatching(each -> each.errorCode() == NONE);
  }
}
