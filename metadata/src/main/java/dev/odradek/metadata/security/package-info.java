/**
 * What the store says of clients: their ACLs, their credentials and their quotas.
 *
 * <p>Thread: any, as all of it is immutable.
 *
 * <p>May import: platform.
 */
@NullMarked
package dev.odradek.metadata.security;

import org.jspecify.annotations.NullMarked;
