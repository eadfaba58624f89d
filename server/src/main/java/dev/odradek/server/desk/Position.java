package dev.odradek.server.desk;

/** A place in one of a topic's partitions. */
public record Position(int partition, long offset) {}
