package dev.odradek.server.console.query;

import dev.odradek.server.json.SchemaName;

/** An offset in one partition of a topic. */
@SchemaName("Position")
public record PartitionOffset(int partition, long offset) {}
