package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Model;
import org.jspecify.annotations.Nullable;
import org.psd4j.examples.Report;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.job.Inspection;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "inspect", description = "Show a model's layers and provenance, and export its parameters.")
final class InspectCommand extends Subcommand {
    @Parameters(paramLabel = "MODEL", description = "A model file, or a name from psd zoo.")
    Path modelFile;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Write filter pictures and layer<i>.<key>.npy files here.")
    @Nullable
    Path folder;

    @Override
    Report run() throws IOException {
        PsdModel model = load(modelFile);
        Model network = model.network();
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("input", Arrays.toString(model.preprocessing().shape()));
        facts.put("normalization", model.preprocessing().normalization().name().toLowerCase(Locale.ROOT));
        facts.put("parameters", network.numParams());
        facts.put("classes", String.join(", ", model.classNames()));
        model.columns().ifPresent(columns -> {
            facts.put("labelColumn", Objects.requireNonNullElse(columns.label(), ""));
            facts.put("idColumns", String.join(", ", columns.ids()));
            facts.put("ignoredColumns", String.join(", ", columns.ignored()));
        });
        model.provenance().forEach(facts::putIfAbsent);
        List<String> layers = Inspection.describeLayers(network);
        Report report = new Report()
                .text("%s", String.join("\n", layers))
                .text(
                        "%s",
                        facts.entrySet().stream()
                                .map(fact -> fact.getKey() + ": " + fact.getValue())
                                .collect(Collectors.joining("\n")));
        facts.forEach(report::value);
        IntStream.range(0, layers.size()).forEach(index -> report.value("layer" + index, layers.get(index)));
        if (folder != null) {
            say("Wrote %d files to %s."
                    .formatted(Inspection.export(model, folder).size(), folder));
        }
        return report;
    }
}
