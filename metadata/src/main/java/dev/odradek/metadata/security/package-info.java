/**
 * The security metadata of a cluster: ACLs, SCRAM credentials and client quotas.
 *
 * <p>Thread: any, because everything here is immutable.
 */
@NullMarked
package dev.odradek.metadata.security;

import org.jspecify.annotations.NullMarked;
