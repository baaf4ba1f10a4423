package dev.turnlog.model;

/** Where a rollout was last seen on one host. Unlike the history, this can differ between runs on the same content. */
public record Sighting(String host, String path, boolean archived) {}
