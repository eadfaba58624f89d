package dev.odradek.metadata.store;

import org.jspecify.annotations.Nullable;

/** The store did not answer. A write may or may not have happened: read to find out. */
public final class MetadataStoreException extends RuntimeException {
  public MetadataStoreException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
