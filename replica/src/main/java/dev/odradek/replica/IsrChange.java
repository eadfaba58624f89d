package dev.odradek.replica;

import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import java.util.List;

/**
 * A leader's proposal for its partition's next state, like an AlterPartition request in Kafka.
 *
 * @param from the state that the write is conditional on
 * @param addedBrokers the followers that join the ISR; the write is also conditional on their
 *     broker epochs
 */
record IsrChange(
    PartitionRegistration from, LeaderAndIsr to, List<BrokerRegistration> addedBrokers) {}
