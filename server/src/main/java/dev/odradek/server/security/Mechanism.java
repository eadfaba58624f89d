package dev.odradek.server.security;

import dev.odradek.server.security.sasl.Examiner;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * A way to log in on one listener.
 *
 * @param threads where its examiners work
 * @param lifetimeMs how long a login lasts, or 0
 * @param isForStoredUsers whether it checks against the SCRAM credentials in the metadata
 */
record Mechanism(
    Supplier<Examiner> examiners, Executor threads, long lifetimeMs, boolean isForStoredUsers) {}
