package dev.odradek.replica;

import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import java.util.List;

/**
 * What a leader wants its partition's state to be. It holds only for the joiners' present epochs.
 */
record IsrChange(
    PartitionRegistration from, LeaderAndIsr to, List<BrokerRegistration> addedBrokers) {}
