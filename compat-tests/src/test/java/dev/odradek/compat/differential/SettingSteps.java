package dev.odradek.compat.differential;

import dev.odradek.protocol.message.AlterConfigsRequest;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest;
import dev.odradek.protocol.message.ListConfigResourcesRequest;
import java.util.List;
import java.util.stream.Stream;

/**
 * Requests about the settings of topics, brokers and groups. None of the values makes a broker act
 * by the clock.
 */
record SettingSteps(Cast cast) {
  static final List<String> OF_TOPICS =
      List.of(
          "retention.ms=999999999",
          "retention.ms=-1",
          "retention.ms=-2",
          "retention.ms= 999999999 ",
          "retention.ms=soon",
          "retention.bytes=-1",
          "cleanup.policy=compact",
          "cleanup.policy=compact,delete",
          "cleanup.policy=delete, delete",
          "cleanup.policy=shred",
          "compression.type=zstd",
          "compression.type=zip",
          "compression.gzip.level=0",
          "segment.bytes=2000000",
          "segment.bytes=100",
          "segment.bytes=9999999999",
          "min.insync.replicas=2",
          "min.insync.replicas=0",
          "min.cleanable.dirty.ratio=0.25",
          "min.cleanable.dirty.ratio=2",
          "max.compaction.lag.ms=999999999",
          "min.compaction.lag.ms=9999999999",
          "preallocate=FALSE",
          "preallocate=no",
          "leader.replication.throttled.replicas=0:1",
          "leader.replication.throttled.replicas=0",
          "message.timestamp.type=LogAppendTime",
          "no.such.setting=1");

  private static final List<String> OF_BROKERS =
      List.of(
          "log.index.interval.bytes=1000",
          "log.index.interval.bytes=-1",
          "log.cleaner.delete.retention.ms=5",
          "log.cleaner.min.cleanable.ratio=half",
          "num.partitions=3",
          "log.retention.ms=0",
          "log.retention.hours=1000");

  private static final List<String> OF_GROUPS =
      List.of(
          "consumer.session.timeout.ms=50000",
          "consumer.session.timeout.ms=1",
          "consumer.heartbeat.interval.ms=6000",
          "consumer.heartbeat.interval.ms=often",
          "no.such.setting=1");

  private record Subject(byte type, String name, List<String> lines) {}

  static String nameIn(String line) {
    return line.substring(0, line.indexOf('='));
  }

  static String valueIn(String line) {
    return line.substring(line.indexOf('=') + 1);
  }

  private Subject subject() {
    return switch (cast.dice.nextInt(6)) {
      case 0 ->
          new Subject(
              Side.BROKER, cast.any("", "1", "1", "2"), cast.some(() -> cast.pick(OF_BROKERS)));
      case 1 -> new Subject(Side.GROUP, cast.group(), cast.some(() -> cast.pick(OF_GROUPS)));
      default -> new Subject(Side.TOPIC, cast.topic(), cast.some(() -> cast.pick(OF_TOPICS)));
    };
  }

  Step describe() {
    return Step.of(
        new DescribeConfigsRequest()
            .includeSynonyms(cast.oneIn(2))
            .includeDocumentation(cast.oneIn(5))
            .resources(
                cast.some(this::subject).stream()
                    .map(
                        subject ->
                            new DescribeConfigsRequest.DescribeConfigsResource()
                                .resourceType(subject.type)
                                .resourceName(subject.name)
                                .configurationKeys(
                                    subject.type == Side.TOPIC && cast.oneIn(2)
                                        ? null
                                        : subject.lines.stream()
                                            .map(SettingSteps::nameIn)
                                            .toList()))
                    .toList()));
  }

  Step replace() {
    return Step.of(
        new AlterConfigsRequest()
            .validateOnly(cast.oneIn(5))
            .resources(
                Stream.of(subject())
                    .map(
                        subject ->
                            new AlterConfigsRequest.AlterConfigsResource()
                                .resourceType(subject.type)
                                .resourceName(subject.name)
                                .configs(
                                    subject.lines.stream()
                                        .map(
                                            line ->
                                                new AlterConfigsRequest.AlterableConfig()
                                                    .name(nameIn(line))
                                                    .value(valueIn(line)))
                                        .toList()))
                    .toList()));
  }

  Step change() {
    return Step.of(
        new IncrementalAlterConfigsRequest()
            .validateOnly(cast.oneIn(5))
            .resources(
                cast.some(this::subject).stream()
                    .map(
                        subject ->
                            new IncrementalAlterConfigsRequest.AlterConfigsResource()
                                .resourceType(subject.type)
                                .resourceName(subject.name)
                                .configs(
                                    subject.lines.stream()
                                        .map(
                                            line ->
                                                new IncrementalAlterConfigsRequest.AlterableConfig()
                                                    .name(nameIn(line))
                                                    .value(valueIn(line))
                                                    .configOperation(
                                                        cast.any(0, 0, 0, 1, 2, 3).byteValue()))
                                        .toList()))
                    .toList()));
  }

  Step listResources() {
    return Step.of(
        new ListConfigResourcesRequest()
            .resourceTypes(cast.some(() -> cast.any(2, 4, 8, 16, 32, 1).byteValue())));
  }
}
