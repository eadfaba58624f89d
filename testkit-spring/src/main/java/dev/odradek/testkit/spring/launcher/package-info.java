/**
 * Replaces Spring's global embedded broker. It is not public API: JUnit's launcher loads these
 * classes as services. Thread: the launcher's.
 */
@NullMarked
package dev.odradek.testkit.spring.launcher;

import org.jspecify.annotations.NullMarked;
