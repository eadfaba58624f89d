/**
 * Carries out what clients ask of the cluster, as conditional writes that any broker may make.
 *
 * <p>Thread: called from any thread; the work runs on the metadata thread.
 *
 * <p>May import: platform, protocol, metadata, metadata.cluster, metadata.layout,
 * metadata.settings, metadata.store, metadata.controller.
 */
@NullMarked
package dev.odradek.metadata.admin;

import org.jspecify.annotations.NullMarked;
