package dev.turnlog.records;

/** A record that the topology consumes: bytes of a rollout, a piece of a snapshot, or a thread's title. */
public sealed interface Input permits RolloutRange, SnapshotChunk, Title {
    String threadId();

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
