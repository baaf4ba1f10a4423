package dev.turnlog.testing;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** A broker's topic policy that refuses what managed services do, and for the prefix {@code brief} endless retention too. */
public final class StrictPolicy implements CreateTopicPolicy {
    public static final String SETTING = "create.topic.policy.class.name=" + StrictPolicy.class.getName() + "\n";

    private static final Set<String> FIXED =
            Set.of("segment.bytes", "segment.ms", "flush.messages", "message.timestamp.type", "max.message.bytes");

    @Override
    public void validate(RequestMetadata topic) {
        if (!topic.topic().startsWith("__") && topic.configs().keySet().stream().anyMatch(FIXED::contains)) {
            throw new PolicyViolationException("A setting is not editable.");
        }
        if (topic.topic().startsWith("brief.") && "-1".equals(topic.configs().get("retention.ms"))) {
            throw new PolicyViolationException("Data is kept for 90 days at most.");
        }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
