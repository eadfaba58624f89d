/**
 * Replacements for a broker's disk, clock and network, through which a test injects faults.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.odradek.server.lab.fault;

import org.jspecify.annotations.NullMarked;
