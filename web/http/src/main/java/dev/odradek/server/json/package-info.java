/**
 * Records as JSON: written, read, and described as schemas.
 *
 * <p>Thread: any.
 *
 * <p>May import: platform, metadata.settings.
 */
@NullMarked
package dev.odradek.server.json;

import org.jspecify.annotations.NullMarked;
