/**
 * The group coordinator and the transaction coordinator: their entry points, and the shards that
 * connect their state machines to the coordinator runtime.
 *
 * <p>Thread: any. The groups or transactional ids of one partition share one lock, and responses
 * are sent after it is released.
 */
@NullMarked
package dev.odradek.coordinator;

import org.jspecify.annotations.NullMarked;
