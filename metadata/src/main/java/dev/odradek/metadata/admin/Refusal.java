package dev.odradek.metadata.admin;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
import dev.odradek.protocol.ErrorCode;
import java.util.List;

/** One item of an admin request cannot be done. The other items go ahead. */
public final class Refusal extends Exception {
  private final ErrorCode error;

  public Refusal(ErrorCode error, String reason) {
    super(reason, null, false, false);
    this.error = error;
  }

  public static Refusal noSuchTopic(String name) {
    return new Refusal(UNKNOWN_TOPIC_OR_PARTITION, "Topic " + quote(name) + " does not exist.");
  }

  /** Makes the writes, and returns whether their conditions held. */
  static boolean unlessStored(MetadataStore store, List<Write> writes) throws Refusal {
    try {
      return store.write(writes);
    } catch (StoreException e) {
      throw new Refusal(KAFKA_STORAGE_ERROR, e.getMessage() + ".");
    }
  }

  public ErrorCode error() {
    return error;
  }
}
