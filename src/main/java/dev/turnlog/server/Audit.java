package dev.turnlog.server;

import dev.turnlog.ops.AuditLog;
import dev.turnlog.records.AuditRecord;
import dev.turnlog.records.AuditRecord.Actor;
import dev.turnlog.records.AuditRecord.Kind;
import dev.turnlog.support.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Accepts or refuses tokens, and decides what of their use goes into the audit topic. */
final class Audit {
    /** A page that is open asks for its lists every few seconds. */
    private static final Duration LISTED_FOR = Duration.ofMinutes(10);

    /** Anyone can send a wrong token, and must not fill the disk by it. */
    private static final int REFUSALS_A_SECOND = 20;

    private final Access access;
    private final Map<Actor, Set<String>> listed = new HashMap<>();
    private Deadline listsEnd = Deadline.PASSED;
    private Deadline secondEnds = Deadline.PASSED;
    private int refusals;
    private long unrecorded;

    Audit(Access access) {
        this.access = access;
    }

    /** One request's or one socket's records. It has a thread at most once for each kind. */
    final class Trail {
        final Pass pass;
        private final Actor actor;
        private final Set<String> read = new HashSet<>();
        private final Set<String> shown = new HashSet<>();

        private Trail(Pass pass, Actor actor) {
            this.pass = pass;
            this.actor = actor;
        }

        void read(String threadId) {
            if (!read.contains(threadId)) {
                write(Kind.READ, List.of(threadId));
                read.add(threadId);
            }
        }

        void searched(List<String> threadIds) {
            write(Kind.SEARCH, threadIds.stream().distinct().toList());
        }

        void listed(List<String> threadIds) {
            if (access.audit() == null) {
                return;
            }
            Set<String> lately = listedTo(actor);
            List<String> news = threadIds.stream()
                    .distinct()
                    .filter(id -> !read.contains(id) && !shown.contains(id) && !lately.contains(id))
                    .toList();
            if (!news.isEmpty()) {
                write(Kind.LIST, news);
            }
            lately.addAll(news);
            shown.addAll(threadIds);
        }

        void refused() {
            refuse(actor);
        }

        private void write(Kind kind, List<String> threadIds) {
            if (access.audit() != null) {
                access.audit().write(actor, kind, threadIds);
            }
        }
    }

    /** It is empty for a token that is missing, wrong or expired. */
    Optional<Trail> admit(@Nullable String token, String route, String address) {
        Pass pass = access.passOf(token).orElse(null);
        var actor = new Actor(pass == null ? null : pass.who(), pass == null ? null : pass.entry(), route, address);
        if (pass != null && !pass.hasExpired()) {
            return Optional.of(new Trail(pass, actor));
        }
        if (token != null) {
            refuse(actor);
        }
        return Optional.empty();
    }

    private synchronized Set<String> listedTo(Actor actor) {
        if (listsEnd.hasPassed()) {
            listed.clear();
            listsEnd = Deadline.after(LISTED_FOR);
        }
        return listed.computeIfAbsent(actor, unused -> ConcurrentHashMap.newKeySet());
    }

    private void refuse(Actor actor) {
        AuditLog log = access.audit();
        if (log != null) {
            refusalOf(actor).ifPresent(log::post);
        }
    }

    private synchronized Optional<AuditRecord> refusalOf(Actor actor) {
        if (secondEnds.hasPassed()) {
            secondEnds = Deadline.after(Duration.ofSeconds(1));
            refusals = 0;
        }
        if (++refusals > REFUSALS_A_SECOND) {
            unrecorded++;
            return Optional.empty();
        }
        AuditRecord record = actor.did(Kind.REFUSED, List.of(), unrecorded);
        unrecorded = 0;
        return Optional.of(record);
    }
}
