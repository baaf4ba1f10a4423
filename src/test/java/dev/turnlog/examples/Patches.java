package dev.turnlog.examples;

import dev.turnlog.testing.Script;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Adds patches to a rollout. */
final class Patches {
    private Patches() {}

    static Script apply(Script rollout, String callId, String output, String... files) {
        String patch = Arrays.stream(files)
                .map(file -> "*** Update File: " + file + "\n@@\n-a\n+b\n")
                .collect(Collectors.joining("", "*** Begin Patch\n", "*** End Patch\n"));
        return rollout.line(
                        "response_item",
                        Script.json("{'type':'custom_tool_call','name':'apply_patch'}")
                                .put("call_id", callId)
                                .put("input", patch))
                .result(callId, output);
    }
}
