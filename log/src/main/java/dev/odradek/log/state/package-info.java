/**
 * What a log remembers about its batches: who produced them, and under which leader.
 *
 * <p>Thread: touched only under the log's lock, but for the evictions that {@code ProducerBudget}
 * describes.
 *
 * <p>May import: platform, protocol, protocol.record, log.file, log.segment.
 */
@NullMarked
package dev.odradek.log.state;

import org.jspecify.annotations.NullMarked;
