package dev.odradek.coordinator.runtime;

import dev.odradek.protocol.record.VerificationGuard;

/** The producer in whose transaction a coordinator appends records, as for TxnOffsetCommit. */
public record TxnProducer(
    long producerId, short producerEpoch, VerificationGuard verificationGuard) {}
