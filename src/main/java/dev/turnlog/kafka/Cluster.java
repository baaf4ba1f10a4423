package dev.turnlog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Connection;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Redaction;
import dev.turnlog.records.SetSettings;
import dev.turnlog.records.Topic;
import dev.turnlog.secret.Masker;
import dev.turnlog.support.Deadline;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** A connection to one set of topics, which is all the topics under one prefix. It makes the clients for them. */
public final class Cluster implements TopicLogs, AutoCloseable {
    /**
     * This is under a default broker's limit. A record that a producer allows and a broker refuses is retried for
     * ever.
     */
    public static final int MAX_REQUEST_BYTES = 1_040_000;

    private static final Duration FIRST_ANSWER = Duration.ofSeconds(6);
    private static final Duration ANSWER = Duration.ofMinutes(1);
    private static final Pattern CLIENT_PREFIX =
            Pattern.compile("(producer|consumer|admin|(?:main|restore|global)\\.consumer)\\.(.*)");

    private final Connection connection;
    private final Admin admin;
    private final Map<Topic, Integer> partitions = new ConcurrentHashMap<>();
    private final Set<Topic> refused = ConcurrentHashMap.newKeySet();
    private volatile @Nullable SetSettings settings;
    private volatile Masker masker = new Masker(Redaction.DEFAULT);
    private long maskerOffset = -1;

    private Cluster(Connection connection, Admin admin) {
        this.connection = connection;
        this.admin = admin;
    }

    /** The cluster does not answer. Unlike a refusal, that may pass. */
    public static final class Unreachable extends Failure {
        Unreachable(String message) {
            super(message);
        }
    }

    public static Cluster connect(Connection connection) {
        Admin admin;
        try {
            admin = Admin.create(clientSettings(
                    connection, "admin", Map.of(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, Integer.MAX_VALUE)));
        } catch (KafkaException e) {
            String cause = String.valueOf(requireNonNullElse(e.getCause(), e).getMessage());
            String message = "cannot connect to " + connection.bootstrapServers() + ": " + cause;
            throw cause.contains("No resolvable bootstrap") ? new Unreachable(message) : new Failure(message, e);
        }
        try {
            Timeouts.await(admin.describeCluster().clusterId(), Deadline.after(FIRST_ANSWER)::hasPassed);
            return new Cluster(connection, admin);
        } catch (KafkaException e) {
            admin.close(Duration.ZERO);
            throw e instanceof TimeoutException
                    ? new Unreachable("no Kafka broker answers at " + connection.bootstrapServers()
                            + (connection.kafkaSettings().containsKey("security.protocol")
                                    ? ""
                                    : ", or it asks for a login"))
                    : new Failure("cannot connect to " + connection.bootstrapServers() + ": " + e.getMessage(), e);
        }
    }

    /** Waits for an answer of the {@link #admin}, which has no timeout of its own. */
    public static <T> T await(Future<T> future) {
        return Timeouts.await(future, Deadline.after(ANSWER)::hasPassed);
    }

    /** The partition of every key that opens with this thread id: Kafka's default hash, of the id alone. */
    public static int partitionOf(String threadId, int partitions) {
        return Utils.toPositive(Utils.murmur2(threadId.getBytes(UTF_8))) % partitions;
    }

    /** The partition of any of turnlog's keys. */
    public static int partitionOfKey(String key, int partitions) {
        return Keys.partitionIn(key).orElseGet(() -> partitionOf(Keys.threadOf(key), partitions)) % partitions;
    }

    public Connection connection() {
        return connection;
    }

    public Admin admin() {
        return admin;
    }

    public String applicationId() {
        return connection.topicPrefix() + ".processor";
    }

    public String name(Topic topic) {
        return (topic.isInput() ? settings().inputPrefix() : connection.topicPrefix()) + "." + topic.suffix();
    }

    public Optional<TopicDescription> describe(Topic topic) {
        try {
            return Optional.of(await(requireNonNull(
                    admin.describeTopics(List.of(name(topic))).topicNameValues().get(name(topic)))));
        } catch (UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    public int partitionCount(Topic topic) {
        Integer known = partitions.get(topic);
        if (known == null) {
            known = describe(topic)
                    .orElseThrow(() -> missing(topic))
                    .partitions()
                    .size();
            partitions.put(topic, known);
        }
        return known;
    }

    /** Refuses a set that does not exist, and names those that do. */
    public void requireSet() {
        partitionCount(Topic.HISTORY);
    }

    private Failure missing(Topic topic) {
        List<String> sets = TopicSets.prefixes(this);
        return new Failure("there is no topic " + name(topic)
                + (sets.isEmpty()
                        ? " yet: run `turnlog backfill`, `run` or `process` first"
                        : "; --topic-prefix can be " + String.join(", ", sets)));
    }

    /** Describes a topic and counts its partitions again, since one that was made afresh may have another number. */
    public Optional<TopicDescription> recount(Topic topic) {
        Optional<TopicDescription> description = describe(topic);
        description.ifPresent(found -> knows(topic, found.partitions().size()));
        return description;
    }

    void knows(Topic topic, int partitionCount) {
        partitions.put(topic, partitionCount);
    }

    @Override
    public List<TopicPartition> partitions(Topic topic) {
        return IntStream.range(0, partitionCount(topic))
                .mapToObj(n -> new TopicPartition(name(topic), n))
                .toList();
    }

    /** The same for a topic that a set lacks until this release has processed it. */
    public List<TopicPartition> partitionsIfAny(Topic topic) {
        return partitions.containsKey(topic) || describe(topic).isPresent() ? partitions(topic) : List.of();
    }

    @Override
    public TopicPartition partition(Topic topic, String threadId) {
        return new TopicPartition(name(topic), partitionOf(threadId, partitionCount(topic)));
    }

    /** The set's settings, or the defaults while no processor has stored any. */
    public SetSettings settings() {
        SetSettings known = settings;
        if (known == null) {
            known = storedSettings()
                    .orElse(new SetSettings(SetSettings.FORMAT, connection.topicPrefix(), "", List.of()));
            settings = known;
        }
        return known;
    }

    /** The set's rules for secrets. While a sender {@link RecordSender#followingSettings follows the settings}, they stay current. */
    public Masker masker() {
        settings();
        return masker;
    }

    /** Takes the setting at an offset of the settings topic, unless it has a later one. Two processors may store theirs at once. */
    synchronized void maskBy(Redaction redaction, long offset) {
        int newer = Integer.compare(redaction.revision(), masker.setting().revision());
        if (newer > 0 || (newer == 0 && offset > maskerOffset)) {
            masker = new Masker(redaction);
            maskerOffset = offset;
        }
    }

    public synchronized boolean hasStoredRedaction() {
        return maskerOffset >= 0;
    }

    /** Refuses a set that is retired, or that a newer turnlog has made. */
    public Optional<SetSettings> storedSettings() {
        return StoredSettings.read(this).map(stored -> stored.usable(this));
    }

    /** Takes these as the set's settings, so that input topics get their names before the settings are stored. */
    public void assume(SetSettings assumed) {
        settings = assumed;
    }

    /** Reads committed records only, and belongs to no group unless the settings name one. */
    public KafkaConsumer<String, byte[]> consumer(Map<String, Object> own) {
        Map<String, Object> all = clientSettings(
                connection,
                "consumer",
                Map.of(
                        ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 64,
                        ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20,
                        // A consumer that closes waits for its last fetch.
                        ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100,
                        ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1,
                        ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
        all.remove(ConsumerConfig.GROUP_ID_CONFIG);
        all.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        all.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        all.putAll(own);
        return new Timeouts.PatientConsumer(all);
    }

    @Override
    public Reading beginReading() {
        return new ConsumerReading(this);
    }

    @Override
    public Set<Topic> readableAmong(List<Topic> topics) {
        return readable(topics).keySet();
    }

    public KafkaProducer<String, byte[]> producer(Map<String, Object> own) {
        var defaults = new HashMap<>(producerDefaults());
        // A broker takes any batch as a producer's first (KAFKA-15591). With more in flight, a first batch that meets a
        // partition without a leader is overtaken and never gets in, though the newest record has its answer.
        defaults.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        // The input is kept for good, and is nearly half of the disk.
        defaults.put(ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG, 2);
        defaults.putAll(own);
        return new KafkaProducer<>(
                clientSettings(connection, "producer", defaults), new StringSerializer(), new ByteArraySerializer());
    }

    public static Map<String, Object> producerDefaults() {
        return Map.of(
                ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd",
                ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG, 1,
                ProducerConfig.BATCH_SIZE_CONFIG, 400_000,
                ProducerConfig.LINGER_MS_CONFIG, 2,
                ProducerConfig.BUFFER_MEMORY_CONFIG, 24L << 20,
                ProducerConfig.SEND_BUFFER_CONFIG, -1,
                ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_REQUEST_BYTES);
    }

    private static Map<String, Object> clientSettings(
            Connection connection, String client, Map<String, Object> defaults) {
        var all = new HashMap<>(defaults);
        all.put("enable.metrics.push", false);

        all.put(CommonClientConfigs.RETRY_BACKOFF_MS_CONFIG, 20);
        var particular = new HashMap<String, Object>();
        connection.kafkaSettings().forEach((name, value) -> {
            Matcher prefixed = CLIENT_PREFIX.matcher(name);
            if (!prefixed.matches()) {
                all.put(name, value);
            } else if (prefixed.group(1).equals(client)) {
                particular.put(prefixed.group(2), value);
            }
        });
        all.putAll(particular);
        ClientMetrics.addTo(all);
        all.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, connection.bootstrapServers());
        return all;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    /**
     * Describes those of the topics that exist and that this client may read. A refusal is remembered, so that a client that asks
     * again and again does not fill the broker's log with denials.
     */
    public Map<Topic, TopicDescription> readable(List<Topic> topics) {
        List<Topic> asked =
                topics.stream().filter(topic -> !refused.contains(topic)).toList();
        var found = new EnumMap<Topic, TopicDescription>(Topic.class);
        if (asked.isEmpty()) {
            return found;
        }
        Map<String, KafkaFuture<TopicDescription>> answers = admin.describeTopics(
                        asked.stream().map(this::name).toList(),
                        new DescribeTopicsOptions().includeAuthorizedOperations(true))
                .topicNameValues();
        for (Topic topic : asked) {
            try {
                TopicDescription description = await(requireNonNull(answers.get(name(topic))));
                Set<AclOperation> allowed = description.authorizedOperations();
                // Some brokers do not report the operations.
                if (allowed == null || allowed.isEmpty() || allowed.contains(AclOperation.READ)) {
                    knows(topic, description.partitions().size());
                    found.put(topic, description);
                }
            } catch (TopicAuthorizationException e) {
                refused.add(topic);
            } catch (UnknownTopicOrPartitionException notYet) {
                // An upgraded processor makes it.
            }
        }
        return found;
    }
}
