package dev.odradek.metadata.cluster;

import dev.odradek.protocol.Uuid;

/**
 * Why a topic's znodes cannot be used. The topic is offline, and its logs are kept.
 *
 * @param topicId the id that the topic had when it was last usable, or zero
 * @param needsId whether the only problem is that an old tool left out the topic id, which the
 *     controller then assigns
 */
public record TopicMetadataError(String reason, Uuid topicId, boolean needsId) {}
