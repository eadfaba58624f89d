/**
 * The follower's side of replication: it fetches from leaders with the ordinary Fetch request, and
 * truncates logs that diverge.
 *
 * <p>Thread: a response is appended on its connection's event loop. Work that waits for the disk,
 * such as a truncation, has a thread of its own.
 */
@NullMarked
package dev.odradek.replica.fetcher;

import org.jspecify.annotations.NullMarked;
