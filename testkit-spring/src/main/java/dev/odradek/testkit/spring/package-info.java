/**
 * Adapts the testkit to spring-kafka-test's interface. Begin at {@link
 * dev.odradek.testkit.spring.EmbeddedKafka}.
 */
@NullMarked
package dev.odradek.testkit.spring;

import org.jspecify.annotations.NullMarked;
