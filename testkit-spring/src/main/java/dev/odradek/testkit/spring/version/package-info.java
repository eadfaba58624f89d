/** Tells which spring-kafka-test is on the class path. It is not public API. Thread: any. */
@NullMarked
package dev.odradek.testkit.spring.version;

import org.jspecify.annotations.NullMarked;
