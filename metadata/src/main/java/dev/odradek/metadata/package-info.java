/**
 * Watches the metadata store, and tells the rest of the broker what the cluster looks like.
 *
 * <p>Thread: the metadata thread makes every call to the store and to listeners. Any thread may
 * read the snapshot.
 */
@NullMarked
package dev.odradek.metadata;

import org.jspecify.annotations.NullMarked;
