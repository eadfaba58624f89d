package dev.odradek.coordinator.membership;

import dev.odradek.protocol.record.Clearance;

/** The transaction in which offsets are committed. */
public record Sponsor(long producerId, short producerEpoch, Clearance clearance) {}
