package dev.turnlog.support;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The limits of labels, which are names and values on what a host ships. A wrong one is a {@link WrongInput}. */
public final class Labels {
    /** The label that says whose a thread is. */
    public static final String OWNER = "owner";

    public static final int MOST = 16;
    public static final int VALUE_CHARS = 200;
    public static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_.-]{0,62}");
    private static final Pattern VALUE = Pattern.compile("[^\\p{Cc}\\p{Cs}]{1," + VALUE_CHARS + "}");

    private Labels() {}

    /** Reads texts such as {@code owner=kim}. */
    public static SortedMap<String, String> parse(Collection<String> pairs) {
        var labels = new TreeMap<String, String>();
        for (String pair : pairs) {
            int sign = pair.indexOf('=');
            if (sign < 0) {
                throw new WrongInput("a label is NAME=VALUE");
            }
            String value = pair.substring(sign + 1);
            if (!value.equals(labels.computeIfAbsent(checkedName(pair.substring(0, sign)), name -> value))) {
                throw new WrongInput("the label " + pair.substring(0, sign) + " has two values");
            }
        }
        return checked(labels);
    }

    public static String checkedName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new WrongInput("a label's name is a letter and up to 62 more letters, digits or any of _.-");
        }
        return name;
    }

    public static SortedMap<String, String> checked(Map<String, String> labels) {
        if (labels.size() > MOST) {
            throw new WrongInput("there can be at most " + MOST + " labels");
        }
        labels.forEach((name, value) -> {
            checkedName(name);
            if (!VALUE.matcher(value).matches() || value.isBlank()) {
                throw new WrongInput("the label " + name + " needs a value of 1 to " + VALUE_CHARS
                        + " characters, with no control character");
            }
        });
        return new TreeMap<>(labels);
    }

    /** Both sets together. Where they have the same name, the second counts. */
    public static SortedMap<String, String> overridden(Map<String, String> labels, Map<String, String> by) {
        var all = new TreeMap<>(labels);
        all.putAll(by);
        return checked(all);
    }

    /** One JSON object, with the names in order. */
    public static String toJson(Map<String, String> labels) {
        ObjectNode json = Json.object();
        new TreeMap<>(labels).forEach(json::put);
        return Json.text(json);
    }

    public static SortedMap<String, String> fromJson(JsonNode object) {
        var labels = new TreeMap<String, String>();
        object.forEachEntry((name, value) -> labels.put(name, value.asText()));
        return labels;
    }
}
