/**
 * Lets a test choose clients' requests and have them go wrong, and remembers those that were
 * refused.
 *
 * <p>Thread: any may change the rules. They are applied on a connection's event loop.
 *
 * <p>May import: metadata.cluster, metadata.settings, platform, protocol, protocol.message,
 * protocol.peer, protocol.wire, server.api, server.lab.failure, server.lab.fault.
 */
@NullMarked
package dev.odradek.server.lab.rule;

import org.jspecify.annotations.NullMarked;
