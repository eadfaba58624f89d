/**
 * The state that a log derives from its batches: its producers and its leader epochs.
 *
 * <p>Thread: used only under the log's append lock, except for the evictions that {@code
 * ProducerBudget} describes.
 */
@NullMarked
package dev.odradek.log.state;

import org.jspecify.annotations.NullMarked;
