package dev.odradek.metadata.cluster;

import dev.odradek.protocol.Uuid;

/**
 * Why a topic cannot be used. Its records stay where they are.
 *
 * @param topicId the id that it had when it was last usable, or zero
 * @param needsId whether all that is wrong is that an old tool left its id out
 */
public record TopicMetadataError(String reason, Uuid topicId, boolean needsId) {}
