/**
 * Registers and fences brokers, elects the controller, and decides who leads each partition.
 *
 * <p>Thread: the metadata thread, except for the failure detector's callbacks. {@code
 * LeaderElection} has no I/O, clock or state.
 */
@NullMarked
package dev.odradek.metadata.controller;

import org.jspecify.annotations.NullMarked;
