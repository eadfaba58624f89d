/**
 * Carries out what clients ask of the cluster, as conditional writes that any broker may make.
 *
 * <p>Thread: called from any thread; the work runs on the metadata thread.
 *
 * <p>May import: metadata, metadata.access, metadata.cluster, metadata.controller, metadata.layout,
 * metadata.settings, metadata.store, platform, protocol.
 */
@NullMarked
package dev.odradek.metadata.admin;

import org.jspecify.annotations.NullMarked;
