/**
 * The coordinator runtime, which keeps in-memory state in step with a partition of an internal
 * topic. It knows nothing of groups or transactional ids. Start at {@link
 * dev.odradek.coordinator.runtime.CoordinatorRuntime}.
 *
 * <p>Thread: any. A shard is loaded on a background thread, and after that is used only under its
 * lock. Responses are sent after the lock is released.
 */
@NullMarked
package dev.odradek.coordinator.runtime;

import org.jspecify.annotations.NullMarked;
