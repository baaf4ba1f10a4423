package dev.turnlog.transcript.claude;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Layout;
import dev.turnlog.transcript.TranscriptFile;
import dev.turnlog.transcript.TranscriptName;
import dev.turnlog.transcript.Workplace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Claude Code home. It also holds login data, so only {@code projects} is read. A folder in that has the sessions of one working folder. */
final class ClaudeLayout implements Layout {
    static final String AGENT_FILE = "agent-";
    static final String SUFFIX = ".jsonl";

    static final String META = ".meta.json";
    private static final Json.Shape WORKPLACE = Json.Shape.of("cwd agentId sessionId");
    private static final String PROJECTS = "projects";
    private static final String SUBAGENTS = "subagents";
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** No step can lead out of the folder. */
    private static final Pattern PLACE =
            Pattern.compile("(?:[\\p{L}\\p{N}_-][\\p{L}\\p{N}_. -]{0,254}/){1,7}[\\w-][\\w. ()-]{0,248}\\.jsonl");

    @Override
    public DefaultHome defaultHome() {
        return new DefaultHome("CLAUDE_CONFIG_DIR", ".claude");
    }

    @Override
    public List<String> folders() {
        return List.of(PROJECTS);
    }

    /** A session's own folder also has tools' results, and a project's has notes. */
    @Override
    public boolean isTranscript(Path file) {
        String name = TranscriptName.plainNameOf(file);
        List<String> place = placeInProjects(file);
        return name.endsWith(SUFFIX)
                && (place.isEmpty()
                        ? name.startsWith(AGENT_FILE) || UUID.matcher(name).lookingAt()
                        : place.size() <= 2 || (place.get(2).equals(SUBAGENTS) && name.startsWith(AGENT_FILE)));
    }

    @Override
    public boolean isCompanion(Path file) {
        String name = String.valueOf(file.getFileName());
        return name.startsWith(AGENT_FILE)
                && name.endsWith(META)
                && isTranscript(file.resolveSibling(name.substring(0, name.length() - META.length()) + SUFFIX));
    }

    /** A sub-agent's lines name its session. No line names a repository. */
    @Override
    public Workplace workplaceIn(JsonParser parser) throws IOException {
        JsonNode line = Json.read(parser, WORKPLACE);
        return new Workplace(
                line.path("cwd").textValue(),
                null,
                line.hasNonNull("agentId") ? line.path("sessionId").textValue() : null);
    }

    /** The names on the way from {@code projects} to a file. There are none if it lies elsewhere. */
    private static List<String> placeInProjects(Path file) {
        var names = new ArrayList<String>();
        file.forEach(name -> names.add(name.toString()));
        int projects = names.lastIndexOf(PROJECTS);
        return projects < 0 ? List.of() : names.subList(projects + 1, names.size());
    }

    @Override
    public TranscriptName nameOf(Path file) {
        String plain = TranscriptName.plainNameOf(file);
        Matcher session = UUID.matcher(plain);
        List<String> place = placeInProjects(file);
        if (session.lookingAt()) {
            return new TranscriptName(plain, session.group(), session.group());
        }
        return new TranscriptName(
                plain,
                plain,
                place.size() > 3 && plain.startsWith(AGENT_FILE) ? place.get(1) + ":" + agentIdIn(plain) : null);
    }

    static String agentIdIn(String fileName) {
        return fileName.substring(AGENT_FILE.length(), fileName.length() - SUFFIX.length());
    }

    /** A file's name is stored with its folders, since Claude Code resumes a session only from its project's. */
    static String storedName(TranscriptFile file) {
        List<String> place =
                placeInProjects(file.found().path().resolveSibling(file.name().plainName()));
        return place.isEmpty() ? file.name().plainName() : String.join("/", place);
    }

    @Override
    public Optional<Path> placeOf(String fileName) {
        return PLACE.matcher(fileName).matches() ? Optional.of(Path.of(PROJECTS, fileName)) : Optional.empty();
    }

    @Override
    public Planner planner(Catalog files) {
        return new SessionPlanner(files);
    }
}
