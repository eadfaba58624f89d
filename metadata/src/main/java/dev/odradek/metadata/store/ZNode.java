package dev.odradek.metadata.store;

/** A node's text, and how often it has been set since it was created. */
public record ZNode(String data, int version) {}
