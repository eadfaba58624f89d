package dev.odradek.server.http;

import org.jspecify.annotations.Nullable;

/** A response's body that is too large to hold, and so is made as the client reads it. */
public interface BodyParts {
  /** Returns the next part, which may be empty, or null at the end. It may block. */
  byte @Nullable [] next();
}
