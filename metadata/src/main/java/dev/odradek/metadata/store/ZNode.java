package dev.odradek.metadata.store;

/** A znode's data, and its version, which counts the updates since it was created. */
public record ZNode(String data, int version) {}
