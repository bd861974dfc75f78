package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import picocli.CommandLine;

/** Scripts depend on these commands, flags, values and JSON keys. Add to them at each release, and remove none. */
class ReleasedCommandTest {
    private static final String READING = " --skip-unreadable --header --no-header";

    /** Each command's required arguments, and then its optional flags. */
    private static final Map<String, List<String>> CALLS = Map.of(
            "quickstart", List.of("--out=o"),
            "train d --out=m",
                    List.of(
                            READING,
                            "--from=m --label-column=y --id-columns=a,b --ignore-columns=a,b --seed=5000000000",
                            "--unlabelled=d --size=9x9 --grey --units=1 --kernel=1 --epochs=1 --batch-size=1",
                            "--lambda=0.5 --density=0.5 --active=0.5 --alpha=Infinity --learning-rate=0.5",
                            "--resume --checkpoint-seconds=0.5 --encoder=tanh --encoder=shrinkage",
                            "--classifier=logistic --classifier=svm --classifier=ridge",
                            "--arch=dense --arch=one-stage --arch=two-stage --arch=small-image",
                            "--normalize=none --normalize=center --normalize=global",
                            "--normalize=column --normalize=sample"),
            "encode m d --out=f",
                    List.of(
                            READING,
                            "--top-k=1 --reconstructions=f",
                            "--inference=predictor --inference=optimal --inference=exact"),
            "predict m d", List.of(READING, "--out=f"),
            "evaluate m d", List.of(READING),
            "score m d", List.of(READING, "--out=f"),
            "inspect m", List.of("--out=o"),
            "reproduce snr --data=d", List.of("--out=o --seed=5000000000 --quick"),
            "zoo", List.of(),
            "classpath", List.of());

    @Test
    void everyReleasedFlagAndValueIsStillAccepted() {
        CALLS.forEach((call, flags) -> {
            for (String flag : words("--json --threads=1 -h --help -V --version " + String.join(" ", flags))) {
                assertThat(Main.commandLine()
                                .parseArgs(words(call + " " + flag))
                                .subcommand()
                                .matchedOptions())
                        .as(call + " " + flag)
                        .isNotEmpty();
            }
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bases",
                "snr",
                "mnist",
                "caltech",
                "tradeoffs",
                "stability",
                "alpha",
                "caltech-deep",
                "mnist-deep",
                "convolutional",
                "natural-weights"
            })
    void everyReleasedExperimentKeepsItsName(String name) {
        CommandLine.ParseResult call = Main.commandLine().parseArgs("reproduce", name, "--data=d");
        assertThat(call.subcommand().matchedPositional(0).<Object>getValue()).hasToString(name);
    }

    @Test
    void everyReleasedJsonKeyKeepsItsNameAndType(@TempDir Path folder) throws IOException {
        Path table = Psd.sensorTable(folder.resolve("windows.csv"), 40);
        Path model = folder.resolve("model.zip");
        Path out = folder.resolve("out.csv");
        assertKeys(
                Psd.succeed(
                        "train",
                        table,
                        "--label-column=state",
                        "--id-columns=window",
                        "--ignore-columns=site",
                        "--units=8",
                        "--epochs=2",
                        "--out",
                        model,
                        "--json"),
                "classes loss lambda density predictorSnr explainedVariance deadUnits"
                        + " accuracy accuracySpread rawAccuracy rawAccuracySpread",
                "model architecture normalization");
        assertKeys(
                Psd.succeed("encode", model, table, "--out", out, "--json"),
                "samples width density explainedVariance",
                "");
        Psd predicted = Psd.succeed("predict", model, table, "--out", out, "--json");
        assertKeys(predicted, "samples", "out");
        assertThat(predicted.out()).contains("\"scoreIsProbability\":true");
        assertKeys(Psd.succeed("score", model, table, "--out", out, "--json"), "samples flagged", "out");
        Path mislabelled = Files.writeString(out, Files.readString(table).replace("=busy", "idle"));
        assertKeys(
                Psd.succeed("evaluate", model, mislabelled, "--json"),
                "accuracy meanClassAccuracy majorityAccuracy samples confusion:idle->=busy",
                "");
        assertKeys(
                Psd.succeed("inspect", model, "--json"),
                "parameters",
                "input normalization classes labelColumn idColumns ignoredColumns psd4j seed data samples"
                        + " architecture epochs batchSize labels regularization layer0 layer1");
        assertKeys(Psd.succeed("zoo", "--json"), "", "natural-one-stage natural-two-stage mnist");
        assertKeys(Psd.succeed("classpath", "--json"), "", "classpath");
    }

    private static void assertKeys(Psd call, String numbers, String texts) throws IOException {
        JsonNode result = new ObjectMapper().readTree(call.out());
        assertThat(result).as("a flat object").allMatch(JsonNode::isValueNode);
        assertThat(words(numbers))
                .as(call.out())
                .allMatch(key -> result.path(key).isNumber());
        assertThat(words(texts)).as(call.out()).allMatch(key -> result.path(key).isTextual());
    }

    private static String[] words(String text) {
        return text.isBlank() ? new String[0] : text.strip().split(" +");
    }
}
