package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.deeplearning4j.nn.api.Model;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.psd4j.cli.CommandFixtures;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Pretrained;

/** What any release saved opens whole in this one. */
class SavedFilesTest {
    private static final Path TRAINED = Path.of("src/test/resources/fixtures/v1-trained");
    private static final Path SPARSE = Path.of("src/test/resources/fixtures/v2-sparse");
    private static final Path ARCHITECTURES = Path.of("src/test/resources/fixtures/v2-architectures");
    private static final Path COMMAND = Path.of("src/test/resources/fixtures/v2-command");

    private static final Path STRUCTURE = Path.of("src/test/resources/fixtures/v3-structure");
    private static final Path THIRD = Path.of("src/test/resources/fixtures/v3-command");

    @TempDir
    static Path data;

    @BeforeAll
    static void writeData() throws IOException {
        CommandFixtures.writeData(data);
    }

    static Stream<Path> versions() {
        return Stream.of("v1").map(Path.of("src/test/resources/fixtures")::resolve);
    }

    @ParameterizedTest
    @MethodSource("versions")
    void modelsGiveTheOutputsThatTheyGaveWhenSaved(Path folder) throws IOException {
        for (String name : Fixture.MODELS) {
            assertThat(Fixture.outputs(PsdModel.load(folder.resolve(name + ".zip"))))
                    .as(name)
                    .containsExactly(expected(folder, name), within(1e-4));
        }
        PsdModel table = PsdModel.load(folder.resolve("table.zip"));
        assertThat(table.classNames()).containsExactly("even", "odd");
        assertThat(table.columns().orElseThrow().features()).containsExactly("a", "b", "c", "d", "e", "f");
        assertThat(table.usualRange().orElseThrow().greatestNorm()).isPositive();
    }

    @ParameterizedTest
    @MethodSource("versions")
    void aCheckpointResumesToTheParametersOfItsRun(Path folder, @TempDir Path scratch) throws IOException {
        Epochs epochs = new Epochs();
        double[] parameters =
                Fixture.checkpointedRun(Files.copy(folder.resolve("run.checkpoint"), scratch.resolve("run")), epochs);
        assertThat(epochs.reports)
                .map(report -> report.layer() + " " + report.epoch())
                .containsExactly("layer1 2", "layer1 3");
        assertThat(parameters).containsExactly(expected(folder, "run"), within(1e-3));
    }

    @Test
    void trainedModelsAndTheZooGiveTheOutputsOfTheirRelease() throws IOException {
        for (String name : TrainedFixtures.MODELS) {
            assertOutputs(PsdModel.load(TRAINED.resolve(name + ".zip")), TRAINED, name);
        }
        for (Pretrained model : List.of(Pretrained.NATURAL_ONE_STAGE, Pretrained.NATURAL_TWO_STAGE, Pretrained.MNIST)) {
            assertOutputs(model.load(), TRAINED, model.toString());
        }
        assertThat(PsdModel.load(TRAINED.resolve("dense.zip"))
                        .columns()
                        .orElseThrow()
                        .ignored())
                .containsExactly("note");
    }

    @Test
    void checkpointsFromTheMiddleOfALayerResumeToTheParametersOfTheirRuns(@TempDir Path scratch) throws IOException {
        for (String name : TrainedFixtures.CHECKPOINTS) {
            Epochs epochs = new Epochs();
            Path checkpoint = Files.copy(TRAINED.resolve(name + ".checkpoint"), scratch.resolve(name));
            double[] parameters = TrainedFixtures.checkpointedRun(name, checkpoint, epochs)
                    .params()
                    .toDoubleVector();
            assertAsReleased(parameters, TRAINED, name + "-run", 1e-3);
            assertThat(epochs.reports).map(PretrainReport::epoch).startsWith(2, 3);
        }
    }

    @ParameterizedTest
    @FieldSource("org.psd4j.SparseFixtures#NAMES")
    void filesWithExactZerosOpenAndResume(String name, @TempDir Path scratch) throws IOException {
        assertOpensAndResumes(
                SPARSE, name, scratch, (file, listener) -> SparseFixtures.checkpointedRun(name, file, listener));
    }

    @ParameterizedTest
    @FieldSource("org.psd4j.StructuredFixtures#NAMES")
    void filesWithGroupsWeightsAndGapsOpenAndResume(String name, @TempDir Path scratch) throws IOException {
        assertOpensAndResumes(
                STRUCTURE, name, scratch, (file, listener) -> StructuredFixtures.checkpointedRun(name, file, listener));
    }

    private static void assertOpensAndResumes(
            Path folder, String name, Path scratch, BiFunction<Path, PretrainListener, Model> run) throws IOException {
        assertOutputs(PsdModel.load(folder.resolve(name + ".zip")), folder, name);
        Epochs epochs = new Epochs();
        Path checkpoint = Files.copy(folder.resolve(name + ".checkpoint"), scratch.resolve(name));
        double[] parameters = run.apply(checkpoint, epochs).params().toDoubleVector();
        assertThat(epochs.reports).map(PretrainReport::epoch).containsExactly(2, 3);
        assertAsReleased(parameters, folder, name + "-run", 1e-3);
    }

    @Test
    void aSavedOnlineTrainerGoesOnAsItWouldHave() throws IOException {
        assertAsReleased(
                StructuredFixtures.fed(OnlinePretrainer.load(STRUCTURE.resolve("online.zip"))),
                STRUCTURE,
                "online-run",
                1e-3);
    }

    @ParameterizedTest
    @FieldSource("org.psd4j.cli.CommandFixtures#THIRD")
    void theCommandGivesTheSavedResultsForModelsOfFormatThree(CommandFixtures.Case model, @TempDir Path scratch)
            throws IOException {
        assertResults(model, THIRD, THIRD, scratch, 2e-4);
    }

    @Test
    void signalAndColourModelsGiveTheOutputsOfTheirRelease() throws IOException {
        assertOutputs(PsdModel.load(ARCHITECTURES.resolve("signal.zip")), ARCHITECTURES, "signal");
        assertOutputs(Pretrained.NATURAL_MULTI_PATH.load(), ARCHITECTURES, "natural-multi-path");
    }

    @ParameterizedTest
    @FieldSource("org.psd4j.cli.CommandFixtures#MODELS")
    void theCommandGivesTheResultsOfTheReleaseThatTrainedTheModel(CommandFixtures.Case model, @TempDir Path scratch)
            throws IOException {
        assertResults(model, COMMAND, COMMAND, scratch, 2e-4);
    }

    @ParameterizedTest
    @FieldSource("org.psd4j.cli.CommandFixtures#RUNS")
    void theCommandFinishesARunAsTheReleaseWouldHave(CommandFixtures.Case run, @TempDir Path scratch)
            throws IOException {
        Files.copy(run.checkpoint(COMMAND), run.checkpoint(scratch));
        ByteArrayOutputStream progress = new ByteArrayOutputStream();
        run.resume(data, scratch, progress);
        assertThat(progress.toString(StandardCharsets.UTF_8))
                .contains("epoch 6/6")
                .doesNotContain("epoch 3/6");
        assertResults(run, scratch, COMMAND, scratch, 1e-3);
    }

    /** Later versions may add columns. A number's tolerance is relative above 1. */
    private static void assertResults(
            CommandFixtures.Case fixture, Path models, Path results, Path scratch, double tolerance)
            throws IOException {
        for (int call = 0; call < fixture.calls().length; call++) {
            fixture.call(call, data, models, fixture.result(scratch, call));
            List<List<String>> now = cells(fixture.result(scratch, call));
            List<List<String>> then = cells(fixture.result(results, call));
            assertThat(now).as(fixture.calls()[call]).hasSameSizeAs(then);
            assertThat(now.get(0)).containsSubsequence(then.get(0));
            for (int row = 1; row < then.size(); row++) {
                for (int column = 0; column < then.get(0).size(); column++) {
                    String name = then.get(0).get(column);
                    String expected = then.get(row).get(column);
                    String actual = now.get(row).get(now.get(0).indexOf(name));
                    String place = "%s, row %d, column %s".formatted(fixture.calls()[call], row, name);
                    if (NumberUtils.isCreatable(expected)) {
                        double value = Double.parseDouble(expected);
                        assertThat(Double.parseDouble(actual))
                                .as(place)
                                .isCloseTo(value, within(tolerance * Math.max(1, Math.abs(value))));
                    } else {
                        assertThat(actual).as(place).isEqualTo(expected);
                    }
                }
            }
        }
    }

    private static List<List<String>> cells(Path csv) throws IOException {
        return Files.readAllLines(csv).stream()
                .map(line -> List.of(line.split(",", -1)))
                .toList();
    }

    /** Keeps the report of each epoch that a run trains. */
    private static final class Epochs implements PretrainListener {
        final List<PretrainReport> reports = new ArrayList<>();

        @Override
        public void onEpoch(PretrainReport report) {
            reports.add(report);
        }
    }

    /**
     * A small code among large ones is a difference of large terms, whose rounding depends on the processor's vectors.
     * So beside its own tolerance, a value may be off by a millionth of the largest of its kind.
     */
    private static void assertOutputs(PsdModel model, Path folder, String name) throws IOException {
        double[] expected = expected(folder, name);
        int at = 0;
        for (double[] part : TrainedFixtures.outputParts(model)) {
            double rounding = 1e-6
                    * Arrays.stream(expected, at, at + part.length)
                            .map(Math::abs)
                            .max()
                            .orElseThrow();
            for (double value : part) {
                double tolerance = Math.max(rounding, 1e-4 * Math.max(1, Math.abs(expected[at])));
                assertThat(value).as("%s[%d]", name, at).isCloseTo(expected[at], within(tolerance));
                at++;
            }
        }
        assertThat(expected).as(name).hasSize(at);
    }

    /** The tolerance is relative for values above 1. */
    private static void assertAsReleased(double[] actual, Path folder, String name, double tolerance)
            throws IOException {
        double[] expected = expected(folder, name);
        assertThat(actual).as(name).hasSameSizeAs(expected);
        for (int i = 0; i < actual.length; i++) {
            assertThat(actual[i])
                    .as("%s[%d]", name, i)
                    .isCloseTo(expected[i], within(tolerance * Math.max(1, Math.abs(expected[i]))));
        }
    }

    private static double[] expected(Path folder, String name) throws IOException {
        return Files.readAllLines(folder.resolve(name + ".txt")).stream()
                .mapToDouble(Double::parseDouble)
                .toArray();
    }
}
