/**
 * The testkit's interfaces, made of the broker's lab. It runs in the broker's class loader, and is
 * no API.
 */
@NullMarked
package dev.odradek.testkit.engine;

import org.jspecify.annotations.NullMarked;
