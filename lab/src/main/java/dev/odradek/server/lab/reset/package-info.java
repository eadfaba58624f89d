/**
 * What lets open clients carry on through a test cluster's reset: their requests wait for it, their
 * groups and transactional ids come back when they are next used, and their consumers start again.
 *
 * <p>Thread: the brokers' event loops, and the cluster's own thread during a reset.
 */
@NullMarked
package dev.odradek.server.lab.reset;

import org.jspecify.annotations.NullMarked;
