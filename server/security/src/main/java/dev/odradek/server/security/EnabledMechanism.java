package dev.odradek.server.security;

import dev.odradek.server.security.sasl.SaslServerMechanism;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * A SASL mechanism as it is configured on one listener.
 *
 * @param serverFactory gives the server's side of one authentication
 * @param threads where that side runs
 * @param sessionLifetimeMs {@code connections.max.reauth.ms}, or 0 for no limit
 * @param usesScramCredentials whether it checks against the SCRAM credentials in the metadata
 */
record EnabledMechanism(
    Supplier<SaslServerMechanism> serverFactory,
    Executor threads,
    long sessionLifetimeMs,
    boolean usesScramCredentials) {}
