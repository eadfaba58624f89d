/**
 * Runs a cluster inside a test's process. The test can inject faults, advance the clock and read
 * the brokers' state.
 *
 * <p>Thread: any but the brokers' own. Calls block, and those that change the cluster run one at a
 * time.
 */
@NullMarked
package dev.odradek.server.lab;

import org.jspecify.annotations.NullMarked;
