package dev.turnlog.records;

import java.util.Optional;

/** A record that the topology consumes: bytes of a rollout, a piece of a snapshot, a title, a closure, or word of an origin. */
public sealed interface Input permits RolloutRange, SnapshotChunk, Title, Closure, OriginReport {
    String threadId();

    /** The host that it makes an origin of its thread. */
    default Optional<String> fromHost() {
        return Optional.empty();
    }

    default Topic topic() {
        return this instanceof SnapshotChunk ? Topic.SNAPSHOTS : Topic.ROLLOUT_EVENTS;
    }

    default String key() {
        return this instanceof SnapshotChunk chunk ? chunk.version().key(threadId(), chunk.index()) : threadId();
    }

    /** Whether it holds anything of a conversation. A shipper reports a moved file with a range that does not. */
    default boolean hasText() {
        return this instanceof RolloutRange range
                ? range.bytes().hasRemaining()
                : !(this instanceof Title title && title.name().isEmpty());
    }
}
