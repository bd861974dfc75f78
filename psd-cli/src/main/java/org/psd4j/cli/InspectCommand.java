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
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Inspection;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "inspect", description = "Show a model's layers, its parameters, or what its units respond to.")
final class InspectCommand extends Subcommand {
    @Parameters(paramLabel = "MODEL", description = MODEL)
    Path modelFile;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Write filter pictures and layer<i>.<key>.npy files here or,"
                    + " with --data, units.html and units.csv.")
    @Nullable
    Path folder;

    @Option(names = "--data", paramLabel = "DATA", description = "Find each unit's strongest samples among these.")
    @Nullable
    Path dataFile;

    @Mixin
    LabelOptions labels;

    @Mixin
    ReadingOptions reading;

    @Override
    Report run() throws IOException {
        if (dataFile != null && folder == null) {
            throw wrongCall("--data needs --out DIR, for the page and the CSV");
        }
        if (dataFile == null && (labels.file != null || labels.column != null)) {
            throw wrongCall("Labels need --data, the samples that they belong to");
        }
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
        model.preprocessing().hop().ifPresent(hop -> facts.put("hop", hop));
        if (model.input().reading().sampleRate() > 0) {
            facts.put("sampleRate", model.input().reading().sampleRate());
        }
        model.alarmRule().ifPresent(rule -> {
            facts.put("threshold", rule.threshold());
            facts.put("falseAlarms", rule.falseAlarms());
            facts.put("smooth", rule.smooth());
            facts.put("follow", rule.follow());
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
        if (folder != null && dataFile != null) {
            writeUnits(model, dataFile, folder, report);
        } else if (folder != null) {
            say("Wrote %d files to %s."
                    .formatted(Inspection.export(model, folder).size(), folder));
        }
        return report;
    }

    private void writeUnits(PsdModel model, Path source, Path out, Report report) throws IOException {
        Path page = out.resolve(Inspection.UNITS_PAGE);
        Path table = out.resolve(Inspection.UNITS_CSV);
        for (Path output : List.of(page, table)) {
            requireOutput(output, modelFile, source, Objects.requireNonNullElse(labels.file, source));
        }
        Samples data = open(labels.configure(reading.reader(this::say).like(model)), source);
        double[] frequencies = Inspection.writeUnits(model, data, out, report);
        long idle = Arrays.stream(frequencies).filter(share -> share == 0).count();
        report.value("inspectedSamples", data.size())
                .value("inspectedUnits", frequencies.length)
                .value("neverActive", idle)
                .text("Units never active on these %d samples: %d of %d.", data.size(), idle, frequencies.length);
        say("Wrote %s and %s.".formatted(page, table));
    }
}
