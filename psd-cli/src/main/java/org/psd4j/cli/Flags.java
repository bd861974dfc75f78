package org.psd4j.cli;

import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Rewrites the library's advice for the command line. A message of the library quotes a Java call in backticks, and the
 * flag of the same name takes its place: {@code `missing(Missing.MEAN)`} becomes {@code --missing mean}, {@code
 * `idColumns(...)`} becomes {@code --id-columns}, and {@code `header(false)`} becomes {@code --no-header}. A call for
 * which the command has no flag stays as it is.
 */
final class Flags {
    private static final Pattern CALL = Pattern.compile("`([a-z]\\w*)\\(([^`]*)\\)`");

    private Flags() {}

    static String inPlaceOfCalls(String message, CommandSpec command) {
        return CALL.matcher(message).replaceAll(call -> Matcher.quoteReplacement(flagFor(call, command.root())));
    }

    private static String flagFor(MatchResult call, CommandSpec root) {
        if (call.group(1).equals("pretraining")) {
            return "--learning-rate, --checkpoint-seconds and --resume";
        }
        if (call.group(1).equals("continuing")) {
            return "--continue";
        }
        String name = call.group(1).replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
        boolean exists = root.subcommands().values().stream()
                .flatMap(command -> command.getCommandSpec().options().stream())
                .map(OptionSpec::longestName)
                .anyMatch(("--" + name)::equals);
        if (!exists) {
            return call.group();
        }
        String argument = call.group(2);
        if (argument.matches("[A-Z]\\w*\\.[A-Z_]+")) {
            argument = argument.replaceFirst(".*\\.", "").replace('_', '-').toLowerCase(Locale.ROOT);
        }
        return switch (argument) {
            case "", "...", "true" -> "--" + name;
            case "false" -> "--no-" + name;
            default -> "--" + name + " " + argument;
        };
    }
}
