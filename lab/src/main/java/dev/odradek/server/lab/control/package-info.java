/**
 * {@code --test-controls}: a test cluster whose faults, rules, waits and clock are offered over
 * HTTP.
 *
 * <p>Thread: the main thread, and those that serve HTTP requests.
 */
@NullMarked
package dev.odradek.server.lab.control;

import org.jspecify.annotations.NullMarked;
