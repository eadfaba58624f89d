package dev.odradek.metadata.store;

/** The store did not answer. A write may or may not have happened: read to find out. */
public final class StoreException extends RuntimeException {
  public StoreException(String message, Throwable cause) {
    super(message, cause);
  }
}
