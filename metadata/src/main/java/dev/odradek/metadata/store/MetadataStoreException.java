package dev.odradek.metadata.store;

import org.jspecify.annotations.Nullable;

/**
 * The metadata store is unavailable or has failed a request. A write may or may not have been
 * applied, which only a read can tell.
 */
public final class MetadataStoreException extends RuntimeException {
  public MetadataStoreException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
