/**
 * {@code --test-controls}: a lab whose faults, rules, waits and clock are offered over HTTP.
 *
 * <p>Thread: the main thread, and those of HTTP's requests.
 *
 * <p>May import: metadata.access, platform, protocol, server, server.desk, server.http, server.lab,
 * server.lab.rule, server.security, server.settings.
 */
@NullMarked
package dev.odradek.server.lab.control;

import org.jspecify.annotations.NullMarked;
