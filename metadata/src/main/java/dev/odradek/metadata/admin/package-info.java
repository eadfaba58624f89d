/**
 * Carries out admin requests as conditional writes to the metadata store. Any broker may make them,
 * so nothing is forwarded to the controller.
 *
 * <p>Thread: called from any thread; the work runs on the metadata thread.
 */
@NullMarked
package dev.odradek.metadata.admin;

import org.jspecify.annotations.NullMarked;
