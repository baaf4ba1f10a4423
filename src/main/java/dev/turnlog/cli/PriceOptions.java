package dev.turnlog.cli;

import dev.turnlog.read.cost.Prices;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that says what tokens cost. */
final class PriceOptions {
    @Option(
            names = "--prices",
            paramLabel = "FILE",
            description = "Prices in LiteLLM's JSON format, which come before the built-in list prices.")
    @Nullable
    Path file;

    Prices read() throws IOException {
        return file == null ? Prices.listed() : Prices.from(file);
    }
}
