package dev.turnlog.gateway;

import static java.util.Objects.requireNonNull;

import dev.turnlog.gateway.ReceiptIndex.Right;
import dev.turnlog.gateway.ReceiptIndex.Standing;
import dev.turnlog.ingest.remote.Parcel;
import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.ErasureNotice;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Input;
import dev.turnlog.records.Keys;
import dev.turnlog.records.OriginReport;
import dev.turnlog.records.Prompt;
import dev.turnlog.records.Receipt.OriginReceipt;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Limits;
import dev.turnlog.support.WrongInput;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Passes one request's records on to Kafka, as far as its sender may write them. A record that no shipper would send is a {@link WrongInput}. */
final class Admission {
    private static final Pattern LETTER_OF_A_FILE = Pattern.compile("[^/]+/[\\p{XDigit}-]{36}/0");
    private static final Pattern HOST_KEY = Pattern.compile("(heartbeat|prompts|answer)/[\\p{XDigit}-]{36}");

    private final Sender sender;
    private final String host;
    private final ReceiptIndex receipts;
    private final Collection<String> leftOut;
    private final Consumer<Parcel> kafka;

    /** The threads whose origin has been reported during this request. */
    private final Set<String> reported = new HashSet<>();

    private final Map<String, Boolean> refused = new LinkedHashMap<>();

    Admission(Sender sender, String host, ReceiptIndex receipts, Collection<String> leftOut, Consumer<Parcel> kafka) {
        this.sender = sender;
        this.host = host;
        this.receipts = receipts;
        this.leftOut = leftOut;
        this.kafka = kafka;
    }

    /** The threads that have been refused since the last call, and for each whether that is because it was erased. */
    Map<String, Boolean> takeRefused() {
        var taken = new LinkedHashMap<>(refused);
        refused.clear();
        return taken;
    }

    void take(Parcel parcel) {
        switch (parcel.topic()) {
            case ROLLOUT_EVENTS, SNAPSHOTS -> takeInput(parcel);
            case PROMPTS -> takePrompt(parcel);
            case DEAD_LETTERS -> takeLetter(parcel);
            case HOSTS -> takeHostRecord(parcel);
            default ->
                throw new WrongInput(
                        "a shipper does not write to " + parcel.topic().suffix());
        }
    }

    private void takeInput(Parcel parcel) {
        if (parcel.value() == null && parcel.topic() == Topic.SNAPSHOTS) {
            passIfAllowed(parcel);
            return;
        }
        Input input = decoded(parcel, Input.class);
        require(
                input.topic() == parcel.topic()
                        && input.key().equals(parcel.key())
                        && Keys.threadOf(parcel.key()).equals(input.threadId()),
                "a record is not under its own key");
        require(
                input.fromHost().orElse(host).equals(host)
                        && !(input instanceof RolloutRange range
                                && (!range.generation().owner().equals(host) || range.writerEpoch() != 0)),
                "a record is of another host or writer");
        if (input instanceof Title) {
            passIfAllowed(parcel);
            return;
        }
        OriginReport report = input instanceof OriginReport given ? given : null;
        var claim = new OriginReceipt(
                host,
                sender.attributed(
                        report == null ? Map.of() : report.attribution().labels(), ThreadClaims.PROVISIONAL),
                true);
        Standing standing = admitted(input.threadId(), claim).orElse(null);
        if (standing == null) {
            return;
        }
        if (standing.right() == Right.UNCLAIMED) {
            kafka.accept(Parcel.of(Topic.RECEIPTS, OriginReceipt.key(input.threadId(), host), claim));
        }
        report(input.threadId(), report, standing.recorded());
        if (report == null) {
            kafka.accept(parcel);
        }
    }

    /** The token's name and labels go on record, also if its sender says nothing. No sender may date a report so that none can follow it. */
    private void report(String threadId, @Nullable OriginReport given, Attribution recorded) {
        long next = recorded.version() + 1;
        Attribution whose = given == null
                ? sender.attributed(recorded.labels(), next)
                : sender.attributed(
                        given.attribution().labels(),
                        Math.max(next, Math.min(given.attribution().version(), System.currentTimeMillis())));
        if ((reported.add(threadId) && !whose.saysTheSameAs(recorded)) || given != null) {
            kafka.accept(Parcel.of(
                    Topic.ROLLOUT_EVENTS,
                    threadId,
                    new OriginReport(threadId, host, given == null ? null : Excerpt.cut(given.path()), whose, null)));
        }
    }

    private void takePrompt(Parcel parcel) {
        Prompt prompt = decoded(parcel, Prompt.class);
        require(
                prompt.key().equals(parcel.key())
                        && Keys.threadOf(parcel.key()).equals(prompt.threadId())
                        && prompt.host().equals(host),
                "a prompt is of another host, or not under its own key");
        if (admitted(prompt.threadId(), null)
                .filter(standing ->
                        standing.erasure() == null || !standing.erasure().takesPromptOf(prompt.seconds()))
                .isPresent()) {
            kafka.accept(parcel);
        }
    }

    private void takeLetter(Parcel parcel) {
        DeadLetter letter = parcel.value() == null ? null : decoded(parcel, DeadLetter.class);
        require(
                letter == null
                        ? LETTER_OF_A_FILE.matcher(parcel.key()).matches()
                        : letter.key().equals(parcel.key()) && letter.host().equals(host) && letter.rolloutId() == null,
                "a dead letter is of another host, or not under its own key");
        if (letter != null && receipts.isDropped(letter)) {
            return;
        }
        if (parcel.key().startsWith("-/")) {
            kafka.accept(parcel);
        } else {
            passIfAllowed(parcel);
        }
    }

    private void takeHostRecord(Parcel parcel) {
        HostRecord record = decoded(parcel, HostRecord.class);
        require(
                HOST_KEY.matcher(parcel.key()).matches()
                        && !(record instanceof HostRecord.WriterClaim)
                        && !(record instanceof HostRecord.Heartbeat beat
                                && (!beat.host().equals(host) || beat.memory() == null)),
                "a record is of another host or writer");
        if (!(record instanceof HostRecord.FileAnswer answer)
                || receipts.standing(answer.threadId(), sender, host, null).right() == Right.ALLOWED) {
            kafka.accept(new Parcel(Topic.HOSTS, HostShelf.storedKey(parcel.key(), sender, host), parcel.value()));
        }
    }

    private void passIfAllowed(Parcel parcel) {
        admitted(Keys.threadOf(parcel.key()), null).ifPresent(standing -> kafka.accept(parcel));
    }

    /** It is empty for a thread that is refused. No text of an erased thread reaches Kafka again. */
    private Optional<Standing> admitted(String threadId, @Nullable OriginReceipt claim) {
        require(Limits.isThreadId(threadId), "a record names no thread");
        Standing standing = receipts.standing(threadId, sender, host, claim);
        boolean isErased = leftOut.contains(threadId)
                || (standing.erasure() != null && standing.erasure().kind() == ErasureNotice.Kind.ERASED);
        if (isErased || standing.right() == Right.ANOTHERS) {
            refused.put(threadId, isErased);
            return Optional.empty();
        }
        return Optional.of(standing);
    }

    private static <T> T decoded(Parcel parcel, Class<T> type) {
        T value = Codec.decodeIfSound(parcel.value(), type);
        require(
                value != null,
                "a record for " + parcel.topic().suffix()
                        + " cannot be read; the gateway may be older than the shipper");
        return requireNonNull(value);
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new WrongInput(otherwise);
        }
    }
}
