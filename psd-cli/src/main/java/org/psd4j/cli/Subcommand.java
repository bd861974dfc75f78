package org.psd4j.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.psd4j.PsdKernels;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.Pretrained;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.export.SaeLens;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What every command shares: results go to standard output, as text or JSON, and all else to standard error. */
abstract class Subcommand implements Callable<Integer> {
    static final String MODEL = "A model file, a SAELens folder, or a name from psd zoo.";

    @Spec
    CommandSpec spec;

    @Option(names = "--json", description = "Print the result as one flat JSON object.")
    boolean json;

    @Option(names = "--threads", paramLabel = "N", description = "Threads to use (default: all).")
    @Nullable
    Integer threads;

    private final List<Samples> opened = new ArrayList<>();

    abstract Report run() throws IOException;

    @Override
    public final Integer call() throws IOException {
        if (threads != null) {
            int count = threads;
            checkFlags(() -> PsdKernels.setThreads(count));
        }
        Report report;
        try {
            report = run();
        } finally {
            opened.forEach(Samples::close);
            opened.clear();
        }
        String result = json ? new ObjectMapper().writeValueAsString(finite(report.values())) : report.toString();
        if (!result.isEmpty()) {
            out().println(result);
        }
        return 0;
    }

    /** Opens data, which is closed when the command ends. */
    final Samples open(DataReader reader, Path data) throws IOException {
        Samples samples = reader.open(data);
        opened.add(samples);
        return samples;
    }

    final PrintWriter out() {
        return spec.commandLine().getOut();
    }

    final void say(String message) {
        spec.commandLine().getErr().println(Flags.inPlaceOfCalls(message, spec));
    }

    final ParameterException wrongCall(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    /**
     * Runs a step that only checks or applies flags, so that its refusal means a wrong call. Real work does not belong
     * here: its failures are not the caller's fault.
     */
    final void checkFlags(Runnable step) {
        try {
            step.run();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()), e);
        }
    }

    /** Refuses an output that cannot be written, or would replace an input, before any work is done. */
    final void requireOutput(Path output, Path... inputs) throws IOException {
        for (Path input : inputs) {
            requireApart(output, input);
        }
        AtomicFile.requireWritable(output);
    }

    final void requireApart(Path output, Path input) throws IOException {
        List<Path> parts = new ArrayList<>(List.of(input));
        saeLensFolder(input).ifPresent(folder -> {
            parts.add(folder);
            parts.addAll(SaeLens.files(folder));
        });
        for (Path part : parts) {
            if (Files.exists(output) && Files.exists(part) && Files.isSameFile(output, part)) {
                throw wrongCall("The output " + output + " would replace an input");
            }
        }
    }

    /** Takes a file, a SAELens folder or a pretrained model, whose name a mere folder of data does not hide. */
    static PsdModel load(Path model) throws IOException {
        Optional<Path> folder = saeLensFolder(model);
        if (folder.isPresent()) {
            return SaeLens.read(folder.get());
        }
        Optional<Pretrained> pretrained =
                Files.isRegularFile(model) ? Optional.empty() : Pretrained.named(model.toString());
        if (pretrained.isPresent()) {
            return pretrained.get().load();
        }
        // Of any other folder, the reader says what it lacks.
        return Files.isDirectory(model) ? SaeLens.read(model) : PsdModel.load(model);
    }

    /** Either of such a folder's files stands for it too. */
    private static Optional<Path> saeLensFolder(Path path) {
        Path parent = Objects.requireNonNullElse(path.getParent(), Path.of(""));
        return Optional.of(SaeLens.files(parent).contains(path) ? parent : path).filter(SaeLens::isFolder);
    }

    /** JSON has no NaN or infinity. */
    private static Map<String, @Nullable Object> finite(Map<String, Object> values) {
        Map<String, @Nullable Object> result = new LinkedHashMap<>();
        values.forEach((key, value) ->
                result.put(key, value instanceof Double number && !Double.isFinite(number) ? null : value));
        return result;
    }
}
