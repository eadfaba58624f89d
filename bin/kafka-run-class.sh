#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/tool-launcher.sh"

usage="Usage: kafka-run-class.sh [-daemon] [-name NAME] [-loggc] [FLAG FOR JAVA]... CLASS [ARGUMENT]..."
name=kafka
is_daemon=
logs_collections=
while :; do
  case ${1-} in
    -name) [ $# -ge 2 ] && name=$2 && shift || fail "$usage" ;;
    -loggc) logs_collections=yes ;;
    -daemon) is_daemon=yes ;;
    *) break ;;
  esac
  shift
done
[ $# -ge 1 ] || fail "$usage"

if [ -n "$is_daemon" ]; then
  find_log_dir
  nohup sh "$0" -name "$name" ${logs_collections:+-loggc} "$@" </dev/null >"$log_dir/$name.out" 2>&1 &
  echo "Started process $!. Its output goes to $log_dir/$name.out."
  exit
fi

for class; do
  case $class in
    -cp | -classpath | --class-path | -jar) class= && break ;;
    -*) ;;
    *) break ;;
  esac
done

# Kafka has moved its tools between packages, and kept their own names.
script=
case $class in
  kafka.Kafka) script=kafka-server-start.sh ;;
  org.apache.zookeeper.ZooKeeperMain*) script=zookeeper-shell.sh ;;
  org.apache.zookeeper.server.quorum.QuorumPeerMain | org.apache.zookeeper.server.ZooKeeperServerMain) script=zookeeper ;;
  kafka.admin.* | kafka.tools.* | org.apache.kafka.tools.*)
    case ${class##*.} in
      AclCommand) script=kafka-acls.sh ;;
      BrokerApiVersionsCommand) script=kafka-broker-api-versions.sh ;;
      ClientMetricsCommand) script=kafka-client-metrics.sh ;;
      ClusterTool) script=kafka-cluster.sh ;;
      ConfigCommand) script=kafka-configs.sh ;;
      ConsoleConsumer) script=kafka-console-consumer.sh ;;
      ConsoleProducer) script=kafka-console-producer.sh ;;
      ConsoleShareConsumer) script=kafka-console-share-consumer.sh ;;
      ConsumerGroupCommand) script=kafka-consumer-groups.sh ;;
      ConsumerPerformance) script=kafka-consumer-perf-test.sh ;;
      DeleteRecordsCommand) script=kafka-delete-records.sh ;;
      DumpLogSegments) script=kafka-dump-log.sh ;;
      EndToEndLatency) script=kafka-e2e-latency.sh ;;
      FeatureCommand) script=kafka-features.sh ;;
      GetOffsetShell) script=kafka-get-offsets.sh ;;
      GroupsCommand) script=kafka-groups.sh ;;
      JmxTool) script=kafka-jmx.sh ;;
      LeaderElectionCommand) script=kafka-leader-election.sh ;;
      LogDirsCommand) script=kafka-log-dirs.sh ;;
      MetadataQuorumCommand) script=kafka-metadata-quorum.sh ;;
      PreferredReplicaLeaderElectionCommand) script=kafka-preferred-replica-election.sh ;;
      ProducerPerformance) script=kafka-producer-perf-test.sh ;;
      ReassignPartitionsCommand) script=kafka-reassign-partitions.sh ;;
      ReplicaVerificationTool) script=kafka-replica-verification.sh ;;
      ShareConsumerPerformance) script=kafka-share-consumer-perf-test.sh ;;
      ShareGroupCommand) script=kafka-share-groups.sh ;;
      StorageTool) script=kafka-storage.sh ;;
      StreamsGroupCommand) script=kafka-streams-groups.sh ;;
      StreamsResetter) script=kafka-streams-application-reset.sh ;;
      TopicCommand) script=kafka-topics.sh ;;
      TransactionsCommand) script=kafka-transactions.sh ;;
      VerifiableConsumer) script=kafka-verifiable-consumer.sh ;;
      VerifiableProducer) script=kafka-verifiable-producer.sh ;;
      VerifiableShareConsumer) script=kafka-verifiable-share-consumer.sh ;;
    esac
    ;;
esac

if [ -z "$script" ]; then
  case $class in
    kafka.admin.* | kafka.tools.* | kafka.docker.* | org.apache.kafka.connect.* | org.apache.kafka.shell.* | org.apache.kafka.trogdor.*)
      [ -n "${CLASSPATH-}" ] || [ "$(echo "$home"/libs/*.jar)" != "$home/libs/*.jar" ] ||
        fail "$class does not come with Odradek. Run it from a download of Apache Kafka, or see docs/tools.md."
      ;;
  esac
  [ -z "$logs_collections" ] || log_collections "$name"
  find_tool_options monitored
  prepare tools
  # A program of the user's gets its own jars first, as in Kafka.
  class_path=${user_jars:+$user_jars:}$jar
  become_java "" "-Dkafka.logs.dir=${LOG_DIR:-$home/logs}" "$@"
fi

# EXTRA_ARGS is for the start scripts, which would pass it here as arguments.
export EXTRA_ARGS="${logs_collections:+-name $name -loggc}"
while [ "$1" != "$class" ]; do
  export KAFKA_OPTS="${KAFKA_OPTS-} $1"
  shift
done
shift
case $script in
  zookeeper) run_zookeeper "$class" "$@" ;;
  zookeeper-shell.sh) if [ "${1-}" = -server ]; then shift; else set -- localhost:2181 "$@"; fi ;;
esac
exec sh "$home/bin/$script" "$@"
