package dev.turnlog.model;

/** Where a rollout was last seen on one host. This is an observation, outside the promise. */
public record Sighting(String host, String path, boolean archived) {}
