package dev.turnlog.transcript.codex;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds what was asked for in a text that a client or Codex has wrapped. Each method returns stripped text. */
final class Wrappers {
    private static final List<String> HEADINGS = List.of("## My request for Codex:", "## My request:");

    /** Codex's tags, such as {@code realtime_delegation}, have an underscore. HTML that a user pastes has none. */
    private static final Pattern ENVELOPE = Pattern.compile("<([a-z]{1,50}_[a-z_]{1,50})[\\s>]");

    private static final String AUTOMATION = "Automation: ";
    private static final String HEARTBEAT = "<heartbeat>";
    private static final Set<String> TASK_TOOLS =
            Set.of("automation_update", "create_thread", "send_message_to_thread");

    private Wrappers() {}

    /** A prompt less its client's wrapper. It is empty if the user sent only what the client attached. */
    static String requestIn(String prompt) {
        String text = prompt.strip();
        String input = inEnvelope(text);
        if (input != null) {
            return afterHeading(input);
        }
        String request = afterHeading(text);
        input = inEnvelope(request);
        return input != null ? input : request;
    }

    /** A scheduled task's name or a delegated task's request. It is empty for any other delivery. */
    static String ofTask(Event.Delivery delivery) {
        String text = delivery.text().strip();
        if (text.startsWith(AUTOMATION)) {
            return text.lines()
                    .findFirst()
                    .orElseThrow()
                    .substring(AUTOMATION.length())
                    .strip();
        }
        // An automation that wakes an existing thread gives only its id, which is made from its name.
        String automation = text.startsWith(HEARTBEAT) ? element(text, "automation_id") : null;
        if (automation != null) {
            return automation;
        }
        return TASK_TOOLS.contains(delivery.tool()) || inEnvelope(text) != null ? requestIn(text) : "";
    }

    static boolean isScheduled(String delivered) {
        return delivered.startsWith(AUTOMATION) || delivered.startsWith(HEARTBEAT);
    }

    /** All that a scheduled task says to do. */
    static String ofSchedule(String delivered) {
        return requireNonNullElse(element(delivered, "instructions"), delivered.strip());
    }

    static boolean isGoalContext(String injected) {
        return injected.startsWith("<goal_context>") || injected.startsWith("<codex_internal_context source=\"goal\">");
    }

    /** The objective in the context with which Codex keeps a goal going. It is empty for any other injected text. */
    static String ofGoalContext(String injected) {
        if (!isGoalContext(injected)) {
            return "";
        }
        String objective = element(injected, "objective");
        objective = objective != null ? objective : element(injected, "untrusted_objective");
        return objective != null ? objective : "";
    }

    /** A selection in the wrapper may quote the heading, so the last that begins a line counts, else the last at all. */
    private static String afterHeading(String text) {
        int end = endOfLastHeading(text, "\n");
        if (end == 0) {
            end = HEADINGS.stream()
                    .filter(text::startsWith)
                    .mapToInt(String::length)
                    .findFirst()
                    .orElse(0);
        }
        return text.substring(end > 0 ? end : endOfLastHeading(text, "")).strip();
    }

    private static int endOfLastHeading(String text, String before) {
        int end = 0;
        for (String heading : HEADINGS) {
            int start = text.lastIndexOf(before + heading);
            end = start < 0 ? end : Math.max(end, start + before.length() + heading.length());
        }
        return end;
    }

    private static @Nullable String inEnvelope(String text) {
        Matcher tag = ENVELOPE.matcher(text);
        return tag.lookingAt() && text.endsWith("</" + tag.group(1) + ">") ? element(text, "input") : null;
    }

    private static @Nullable String element(String text, String name) {
        String open = "<" + name + ">";
        int start = text.indexOf(open);
        int end = start < 0 ? -1 : text.indexOf("</" + name + ">", start);
        if (end < 0) {
            return null;
        }
        String escaped = text.substring(start + open.length(), end).strip();
        return escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    }
}
