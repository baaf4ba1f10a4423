package dev.turnlog.read.cost;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** One model's rates, by service tier. A tier needs rates for long context only where those differ. */
record Tariff(Map<String, Rates> shortContext, Map<String, Rates> longContext) {
    /** The other names by which a tier is asked for. */
    private static final Map<String, String> SAME_TIER =
            Map.of("fast", "priority", "auto", Prices.DEFAULT_TIER, "standard", Prices.DEFAULT_TIER);

    static Tariff empty() {
        return new Tariff(new HashMap<>(), new HashMap<>());
    }

    Optional<Rates> rates(String tier, boolean isLong) {
        String listed = shortContext.containsKey(tier) ? tier : SAME_TIER.getOrDefault(tier, tier);
        return Optional.ofNullable(
                isLong && longContext.containsKey(listed) ? longContext.get(listed) : shortContext.get(listed));
    }

    boolean isFree() {
        return shortContext.values().stream()
                .allMatch(rates -> rates.input().signum() == 0 && rates.output().signum() == 0);
    }
}
