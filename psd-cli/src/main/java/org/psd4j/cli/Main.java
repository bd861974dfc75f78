package org.psd4j.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.util.Objects;
import org.psd4j.PsdKernels;
import org.psd4j.PsdPretrainer;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The entry point. */
@Command(
        name = "psd",
        description = "Predictive Sparse Decomposition: sparse features, learnt without labels.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        subcommands = {
            QuickstartCommand.class,
            TrainCommand.class,
            SuggestCommand.class,
            EncodeCommand.class,
            PredictCommand.class,
            EvaluateCommand.class,
            ScoreCommand.class,
            InspectCommand.class,
            ExportCommand.class,
            ReproduceCommand.class,
            ZooCommand.class,
            ClasspathCommand.class
        })
public final class Main {
    private static final int FAILURE = 1;
    private static final int WRONG_CALL = 2;

    @Spec
    CommandSpec spec;

    @Option(names = "--debug", scope = ScopeType.INHERIT, description = "Show the stack trace of a failure.")
    private boolean debug;

    private Main() {}

    public static void main(String[] arguments) {
        System.setProperty("java.awt.headless", "true");
        // The commands print the pretrainer's warnings themselves, so its log would only repeat them.
        System.setProperty("org.slf4j.simpleLogger.log." + PsdPretrainer.class.getName(), "error");
        if (arguments.length > 2) {
            PsdKernels.warmUp(); // while the arguments are parsed; asking for help takes no more than two
        }
        System.exit(run(utf8(FileDescriptor.out), utf8(FileDescriptor.err), arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main()).setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
    }

    /** Runs a command, and returns its exit status. */
    static int run(PrintWriter out, PrintWriter err, String... arguments) {
        CommandLine command = commandLine();
        Main main = command.getCommand();
        command.setOut(out)
                .setErr(err)
                .setParameterExceptionHandler((mistake, all) -> main.fail(mistake, err))
                .setExecutionExceptionHandler((failure, line, parsed) -> main.fail(failure, err));
        try {
            if (arguments.length == 0) {
                command.usage(err);
                return WRONG_CALL;
            }
            int status = command.execute(arguments);
            if (out.checkError() && status == 0) {
                err.println("psd: Cannot write to standard output: its disk is full, or it has been closed.");
                return FAILURE;
            }
            return status;
        } catch (VirtualMachineError | LinkageError | AssertionError failure) {
            return main.fail(failure, err);
        } finally {
            err.flush();
        }
    }

    /** Explains a failure in one line, and returns the exit status. */
    private int fail(Throwable failure, PrintWriter err) {
        err.println("psd: " + Flags.inPlaceOfCalls(explain(failure), spec));
        if (debug) {
            failure.printStackTrace(err);
        }
        return failure instanceof ParameterException ? WRONG_CALL : FAILURE;
    }

    private static String explain(Throwable failure) {
        if (failure instanceof ParameterException mistake) {
            String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
            return String.valueOf(mistake.getMessage()).replaceFirst("\\.$", "") + " (see " + command + " --help).";
        }
        if (failure instanceof OutOfMemoryError) {
            return "out of memory. Give Java more, as with JAVA_OPTS=-Xmx8g, or use fewer units or smaller images.";
        }
        Throwable cause =
                failure instanceof UncheckedIOException ? Objects.requireNonNull(failure.getCause()) : failure;
        if (cause instanceof FileSystemException problem && problem.getReason() == null) {
            return problem.getMessage()
                    + (problem instanceof AccessDeniedException ? ": permission denied" : ": cannot be opened");
        }
        // The library reports users' mistakes with these types. Anything else is a bug.
        boolean expected = cause instanceof IOException
                || cause instanceof IllegalArgumentException
                || cause instanceof IllegalStateException;
        String message = cause.getMessage();
        return expected && message != null ? message : "internal error: " + cause + ". --debug shows the trace.";
    }

    private static PrintWriter utf8(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), true, StandardCharsets.UTF_8);
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"psd4j " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
