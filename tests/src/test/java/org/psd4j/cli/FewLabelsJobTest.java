package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnxruntime.OrtException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.PsdModel;
import org.psd4j.onnx.Exported;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;
import org.psd4j.zoo.job.TrainingResult;

class FewLabelsJobTest {
    private static final int ROWS = 240;

    @TempDir
    Path folder;

    /** Three clusters in the last three of many columns. Row r is in cluster r % 3, counting from 0. */
    private static INDArray clusters(int width) {
        INDArray rows = Nd4j.randn(1, new long[] {ROWS, width}).muli(0.3);
        IntStream.range(0, ROWS).forEach(row -> rows.putScalar(row, width - 1 - row % 3, 3));
        return rows;
    }

    private Path array(INDArray values) throws IOException {
        Nd4j.writeAsNumpy(values, folder.resolve("data.npy").toFile());
        return folder.resolve("data.npy");
    }

    private Path table() throws IOException {
        float[][] rows = clusters(4).toFloatMatrix();
        return Files.write(
                folder.resolve("data.csv"),
                Stream.concat(
                                Stream.of("name,row,a,b,c,d,kind"),
                                IntStream.range(0, ROWS)
                                        .mapToObj(row -> "=n%d,%d,%s,%s,%s,%s,%s"
                                                .formatted(
                                                        row,
                                                        7 * row,
                                                        rows[row][0],
                                                        rows[row][1],
                                                        rows[row][2],
                                                        rows[row][3],
                                                        row % 3 == 0 && row < 30 ? "c0" : "")))
                        .toList());
    }

    private Path labels(String text) throws IOException {
        return Files.writeString(folder.resolve("labels.csv"), text);
    }

    private Path firstLabels(int count) throws IOException {
        return labels("row,label\n"
                + IntStream.range(0, count)
                        .mapToObj(row -> (row + 1) + ",c" + row % 3 + "\n")
                        .collect(Collectors.joining()));
    }

    private static Psd run(Object first, Object data, Path out, String flags, Object... more) {
        return Psd.succeed(Stream.of(
                        Stream.of(first, data, "--out", out, "--json"),
                        Arrays.stream(flags.split(" ")),
                        Arrays.stream(more))
                .flatMap(part -> part)
                .toArray());
    }

    private void assertClassifiesAll(Path model, Path data) {
        assertThat(Psd.succeed("predict", model, data)
                        .out()
                        .lines()
                        .skip(1)
                        .map(line -> line.replaceFirst(".*,(c\\d),.*", "$1")))
                .containsExactlyElementsOf(
                        IntStream.range(0, ROWS).mapToObj(row -> "c" + row % 3).toList());
    }

    @Test
    void aTablesSuggestionsAvoidItsLabelsAndAddToThem() throws IOException {
        Path picks = folder.resolve("picks.csv");
        Path model = folder.resolve("model.zip");
        String flags = "--id-columns name,row --label-column kind --epochs 5";
        run("suggest", table(), picks, flags + " --count 2");
        List<String> lines = Files.readAllLines(picks);
        assertThat(lines.get(0)).isEqualTo("row,name,row_id,label");
        List<Integer> rows = lines.stream()
                .skip(1)
                .map(line -> Integer.parseInt(line.split(",")[0]) - 1)
                .toList();
        assertThat(rows.stream().map(row -> row % 3)).containsExactlyInAnyOrder(1, 2);
        assertThat(lines.get(1)).endsWith(",'=n%d,%d,".formatted(rows.get(0), 7 * rows.get(0)));

        Files.write(
                picks,
                List.of(lines.get(0), lines.get(1) + "c" + rows.get(0) % 3, lines.get(2) + "c" + rows.get(1) % 3));
        run("train", table(), model, flags, "--labels", picks);
        assertThat(PsdModel.load(model).provenance())
                .containsEntry("labels", "12")
                .containsEntry("labelsSpread", "true");
        assertClassifiesAll(model, table());
    }

    @Test
    void noSpreadGivesTheLabelledOnlyAccuracyAndAModelOfTheSameSize() throws IOException {
        Path data = array(clusters(8)
                .addi(Nd4j.randn(2, new long[] {ROWS, 8}).muli(1.2))
                .reshape(ROWS, 1, 8));
        Path model = folder.resolve("model.zip");
        Psd spread = run("train", data, model, "--arch signal --epochs 1", "--labels", firstLabels(30));
        long parameters = PsdModel.load(model).network().numParams();
        Psd alone = run("train", data, model, "--arch signal --epochs 1 --no-spread", "--labels", firstLabels(30));
        assertThat(spread.out()).contains("\"labelsSpread\":true");
        assertThat(alone.out()).contains("\"labelsSpread\":false");
        assertThat(alone.number("accuracy")).isEqualTo(spread.number("labelledOnlyAccuracy"));
        assertThat(PsdModel.load(model).network().numParams()).isEqualTo(parameters);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClassifierOfTheRawInputKeepsTheModelWhole(boolean images) throws IOException, OrtException {
        INDArray rows = images ? clusters(81).reshape(ROWS, 1, 9, 9) : clusters(81);
        Path data = array(rows);
        Path model = folder.resolve("model.zip");
        Psd trained = run("train", data, model, "--units 1 --epochs 1", "--labels", firstLabels(30));
        assertThat(trained.out()).contains("\"classifierInput\":\"raw\"");
        assertThat(trained.number("labelledOnlyAccuracy"))
                .isEqualTo(trained.number("rawAccuracy"))
                .isGreaterThan(trained.number("featureAccuracy"));
        assertClassifiesAll(model, data);
        Psd.succeed("encode", model, data, "--out", folder.resolve("codes.npy"));
        assertThat(Nd4j.createFromNpyFile(folder.resolve("codes.npy").toFile()).shape())
                .containsExactly(ROWS, 1);
        Psd.succeed("score", model, data);
        Psd.succeed("export", model, "--format", "onnx", "--out", folder.resolve("model.onnx"));
        try (Exported exported = Exported.open(folder.resolve("model.onnx"))) {
            exported.assertAgreesWith(PsdModel.load(model), rows);
        }
        assertThat(run("suggest", data, folder.resolve("picks.csv"), "--count 3", "--from", model)
                        .out())
                .contains("\"raw\"");

        Psd again = run(
                "train", data, folder.resolve("again.zip"), "--seed 1", "--from", model, "--labels", firstLabels(30));
        assertThat(again.number("featureAccuracy")).isEqualTo(trained.number("featureAccuracy"));
    }

    @Test
    void javaKeepsItsListOfLayersAndWarnsInstead() throws IOException {
        Samples data = new DataReader().labels(firstLabels(60)).open(array(clusters(81)));
        TrainingResult result =
                new Training().epochs(1).adjust(model -> model.units(1)).run(data);
        assertThat(result.model().network()).isInstanceOf(MultiLayerNetwork.class);
        assertThat(result.warnings())
                .anyMatch(warning -> warning.contains("raw input") && warning.contains("allowGraph"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "row,label\n3,b\n1,a\n",
                "\uFEFFrow;note;label\r\n3.0;x;b\r\n2;y\r\n1;z;a\r\n;;\r\n",
                "row,label\n1,\n3,b\nrow,label\n1,a\n3,b\n\n"
            })
    void namedRowsAreReadAsPeopleSaveThem(String text) throws IOException {
        try (Samples data = new DataReader().labels(labels(text)).open(array(clusters(4)))) {
            assertThat(IntStream.range(0, 4).mapToObj(data::label)).containsExactly("a", "", "b", "");
        }
    }

    @Test
    void aRowForEverySampleStaysInItsOrder() throws IOException {
        try (Samples data =
                new DataReader().labels(labels("row,label\n2,a\n0,b\n1,c\n,\n")).open(array(Nd4j.eye(3)))) {
            assertThat(IntStream.range(0, 3).mapToObj(data::label)).containsExactly("a", "b", "c");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"0,a | line 2: there is no row", "241,a | 1 to 240", "1,a 1,b | lines 2 and 3"})
    void aWrongRowIsRefusedByItsLine(String rows, String message) throws IOException {
        Path file = labels("row,label\n" + rows.replace(' ', '\n'));
        assertThatThrownBy(() -> new DataReader().labels(file).open(array(clusters(4))))
                .hasMessageContaining(message);
    }

    @Test
    void settingsThatCannotApplyAreRefused() throws IOException {
        Path data = array(clusters(4));
        Path out = folder.resolve("out");
        Path labels = firstLabels(3);
        assertThat(Psd.call("train", data, "--out", out, "--no-spread").err()).contains("no labels");
        assertThat(Psd.call("suggest", data, "--out", out, "--count", 240).err())
                .contains("1 to 239");
        assertThat(Psd.call("suggest", data, "--out", labels, "--labels", labels, "--count", 2)
                        .err())
                .contains("would replace");
        assertThat(out).doesNotExist();
    }
}
