package dev.odradek.coordinator;

import dev.odradek.platform.Clock;
import java.util.concurrent.Executor;

/**
 * What a coordinator has of its broker.
 *
 * @param background loads the shards
 */
public record Premises(
    int brokerId, CoordinatorLog.Opener logs, Clock clock, Executor background) {}
