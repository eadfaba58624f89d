package dev.odradek.coordinator.membership;

import dev.odradek.protocol.record.VerificationGuard;

/** The transaction in which offsets are committed. */
public record TxnProducer(
    long producerId, short producerEpoch, VerificationGuard verificationGuard) {}
