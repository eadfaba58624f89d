/**
 * Lets a test inject errors, delays and disconnects into selected client requests, and remembers
 * the latest error responses.
 *
 * <p>Thread: any thread may change the rules. They are applied on a connection's event loop.
 */
@NullMarked
package dev.odradek.server.lab.rule;

import org.jspecify.annotations.NullMarked;
