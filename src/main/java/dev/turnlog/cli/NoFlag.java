package dev.turnlog.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine;

/** For an option that takes several values. They end at a misspelt flag too, which is then reported as one. */
final class NoFlag implements CommandLine.ITypeConverter<String> {
    @Override
    public String convert(String value) {
        if (value.startsWith("-") && !Files.exists(Path.of(value))) {
            throw new CommandLine.TypeConversionException("'" + value + "' is no value, and no known option");
        }
        return value;
    }
}
