/**
 * A real Kafka cluster inside a test's JVM. Begin at {@link dev.odradek.testkit.EmbeddedCluster},
 * or at {@link dev.odradek.testkit.WithCluster} for JUnit.
 *
 * <p>This package and {@code dev.odradek.testkit.spring} are Odradek's only public Java API. Its
 * interfaces are there to be called: a later release may add methods, so do not implement them.
 */
@NullMarked
package dev.odradek.testkit;

import org.jspecify.annotations.NullMarked;
