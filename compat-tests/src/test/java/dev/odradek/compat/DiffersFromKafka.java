package dev.odradek.compat;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/**
 * Marks a test that Apache Kafka fails, because it pins a difference that docs/compatibility.md
 * lists.
 */
@Tag("difference")
@Retention(RetentionPolicy.RUNTIME)
public @interface DiffersFromKafka {}
