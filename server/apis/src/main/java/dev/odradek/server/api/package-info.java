/**
 * What the handlers of several APIs share. Each package below serves one family of APIs.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.odradek.server.api;

import org.jspecify.annotations.NullMarked;
