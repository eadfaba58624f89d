package dev.odradek.server.console.query;

import dev.odradek.server.json.SchemaName;

/** A place in one of a topic's partitions. */
@SchemaName("Position")
public record PartitionOffset(int partition, long offset) {}
