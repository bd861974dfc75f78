package org.psd4j.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point. */
@Command(
        name = "psd",
        description = "Predictive Sparse Decomposition: sparse features, learnt without labels.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        subcommands = {
            QuickstartCommand.class, TrainCommand.class, EncodeCommand.class, PredictCommand.class,
                    EvaluateCommand.class,
            ScoreCommand.class, InspectCommand.class, ReproduceCommand.class, ZooCommand.class, ClasspathCommand.class
        })
public final class Main {
    private static final int FAILURE = 1;
    private static final int WRONG_CALL = 2;

    private Main() {}

    public static void main(String[] arguments) {
        System.setProperty("java.awt.headless", "true");
        System.exit(run(utf8(FileDescriptor.out), utf8(FileDescriptor.err), arguments));
    }

    /** Runs a command, and returns its exit status. */
    static int run(PrintWriter out, PrintWriter err, String... arguments) {
        CommandLine command = new CommandLine(new Main())
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((mistake, all) -> wrongCall(mistake, err))
                .setExecutionExceptionHandler((failure, line, parsed) -> fail(failure, err));
        try {
            if (arguments.length == 0) {
                command.usage(err);
                return WRONG_CALL;
            }
            int status = command.execute(arguments);
            return out.checkError() ? FAILURE : status;
        } catch (OutOfMemoryError e) {
            err.println("psd: out of memory. Give Java more, as with JAVA_OPTS=-Xmx8g, or use fewer units or"
                    + " smaller images.");
            return FAILURE;
        } finally {
            out.flush();
            err.flush();
        }
    }

    private static int wrongCall(ParameterException mistake, PrintWriter err) {
        String name = mistake.getCommandLine().getCommandSpec().qualifiedName();
        err.println("psd: " + String.valueOf(mistake.getMessage()).replaceFirst("\\.$", "") + " (see " + name
                + " --help).");
        return WRONG_CALL;
    }

    /** The library reports users' mistakes with these types. Anything else is a fault of ours, and gets its trace. */
    private static int fail(Exception failure, PrintWriter err) throws Exception {
        Exception cause = failure instanceof UncheckedIOException unchecked ? unchecked.getCause() : failure;
        if (!(cause instanceof IOException
                || cause instanceof IllegalArgumentException
                || cause instanceof IllegalStateException)) {
            throw failure;
        }
        boolean bare = cause instanceof FileSystemException problem && problem.getReason() == null;
        String reason =
                !bare ? "" : cause instanceof AccessDeniedException ? ": permission denied" : ": cannot be opened";
        err.println("psd: " + cause.getMessage() + reason);
        return FAILURE;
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
