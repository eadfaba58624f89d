package dev.odradek.compat;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** Marks a test that Apache Kafka fails, for a reason that docs/compatibility.md gives. */
@Tag("difference")
@Retention(RetentionPolicy.RUNTIME)
public @interface DiffersFromKafka {}
