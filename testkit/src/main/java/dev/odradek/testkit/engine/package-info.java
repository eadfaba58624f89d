/**
 * Implements the testkit's interfaces on the {@code lab} module. It runs in the broker's isolated
 * class loader, and is not public API.
 */
@NullMarked
package dev.odradek.testkit.engine;

import org.jspecify.annotations.NullMarked;
