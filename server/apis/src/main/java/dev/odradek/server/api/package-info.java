/**
 * What the handlers of several APIs share. Each package below serves one family of APIs, with a
 * handler for each API and a {@code Routes} class that lists them.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.odradek.server.api;

import org.jspecify.annotations.NullMarked;
