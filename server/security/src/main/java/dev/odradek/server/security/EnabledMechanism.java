package dev.odradek.server.security;

import dev.odradek.server.security.sasl.SaslServerMechanism;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * A way to log in on one listener.
 *
 * @param threads where its examiners work
 * @param sessionLifetimeMs how long a login lasts, or 0
 * @param usesScramCredentials whether it checks against the SCRAM credentials in the metadata
 */
record EnabledMechanism(
    Supplier<SaslServerMechanism> serverFactory,
    Executor threads,
    long sessionLifetimeMs,
    boolean usesScramCredentials) {}
