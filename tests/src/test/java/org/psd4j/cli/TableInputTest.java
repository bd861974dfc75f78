package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.PsdModel;

/** Tables and arrays as people save them, from the file to the command's results. */
class TableInputTest {
    private static final int ROWS = 60;

    @TempDir
    Path folder;

    private Path table(String name, String header, IntFunction<String> row) throws IOException {
        return Files.write(
                folder.resolve(name),
                Stream.concat(Stream.of(header), IntStream.range(0, ROWS).mapToObj(row))
                        .toList());
    }

    private Path model() {
        return folder.resolve("model.zip");
    }

    private Psd train(Path data, Object... flags) {
        return Psd.call(Stream.concat(
                        Stream.of("train", data, "--out", model(), "--units=8", "--active=2", "--epochs=40", "--json"),
                        Stream.of(flags))
                .toArray());
    }

    /** The class shows in the first column alone. */
    private static String row(int row, long offset) {
        return (offset + row % 3 * 40 + row % 7) + "," + row * 7 % 11 + "," + row % 3;
    }

    @Test
    void anOffsetChangesNoResult() throws IOException {
        Path plain = table("plain.csv", "hz,x,k", row -> row(row, 0));
        assertThat(train(plain, "--label-column=k").number("accuracy")).isEqualTo(100);
        List<String> scores = Psd.succeed("score", model(), plain).out().lines().toList();
        Path rebuilt = folder.resolve("rebuilt.npy");
        double explained = encode(plain, rebuilt).number("explainedVariance");
        INDArray expected = Nd4j.createFromNpyFile(rebuilt.toFile());

        Path far = table("far.csv", "hz,x,k", row -> row(row, 2_400_000_000L));
        assertThat(train(far, "--label-column=k").number("accuracy")).isEqualTo(100);
        assertThat(Psd.succeed("evaluate", model(), far, "--json").number("accuracy"))
                .isEqualTo(100);
        assertThat(Psd.succeed("predict", model(), far).out()).contains("\n1,0,", "\n2,1,", "\n3,2,");
        List<String> farScores =
                Psd.succeed("score", model(), far).out().lines().toList();
        for (int line = 1; line <= ROWS; line++) {
            assertThat(Double.parseDouble(farScores.get(line).split(",", -1)[1]))
                    .isCloseTo(Double.parseDouble(scores.get(line).split(",", -1)[1]), within(1e-3));
        }
        assertThat(encode(far, rebuilt).number("explainedVariance")).isCloseTo(explained, within(1e-3));
        assertThat(Nd4j.createFromNpyFile(rebuilt.toFile()).getDouble(2, 0) - 2.4e9)
                .isCloseTo(expected.getDouble(2, 0), within(0.05));
    }

    private Psd encode(Path data, Path rebuilt) {
        return Psd.succeed(
                "encode", model(), data, "--out", folder.resolve("codes.npy"), "--reconstructions", rebuilt, "--json");
    }

    @Test
    void anArrayOfDoublesIsLabelledByATable() throws IOException {
        double[][] rows = IntStream.range(0, ROWS)
                .mapToObj(row -> new double[] {2.4e9 + row % 3 * 40 + row % 7, row * 7 % 11})
                .toArray(double[][]::new);
        Path array = folder.resolve("x.npy");
        Nd4j.writeAsNumpy(Nd4j.createFromArray(rows), array.toFile());
        Path floats = table("floats.csv", "text,label", row -> "sample " + row + "," + row % 3 + ".0");
        assertThat(train(array, "--labels", floats).number("accuracy")).isEqualTo(100);
        assertThat(PsdModel.load(model()).preprocessing().inputType()).isEqualTo(DataType.DOUBLE);

        Path whole = table("whole.csv", "kind,other", row -> row % 3 + ",z");
        assertThat(Psd.succeed("evaluate", model(), array, "--labels", whole, "--label-column=kind", "--json")
                        .number("accuracy"))
                .isEqualTo(100);
        assertThat(Psd.call("evaluate", model(), array, "--labels", whole).err())
                .contains("kind, other", "--label-column");
        assertThat(Psd.call("evaluate", model(), array, "--labels", whole, "--label-column=other")
                        .err())
                .contains("\"z\"", "classes: 0.0, 1.0, 2.0");
    }

    @Test
    void missingValuesNeedTheFlagOnlyOnce() throws IOException {
        Path gaps = table("gaps.csv", "hz,x,k", row -> row == 4 ? "44,NA,1" : row(row, 0));
        assertThat(train(gaps, "--label-column=k").err()).contains("line 6, column 2 (x)", "use --missing mean.");
        assertThat(train(gaps, "--label-column=k", "--missing=mean").status()).isZero();
        double mean = IntStream.range(0, ROWS)
                .filter(row -> row != 4)
                .map(row -> row * 7 % 11)
                .average()
                .orElseThrow();
        Path later = Files.writeString(folder.resolve("later.csv"), "hz,x\n40,\n40," + mean + "\n");
        List<String> scores = Psd.succeed("score", model(), later).out().lines().toList();
        assertThat(scores.get(1).substring(1)).isEqualTo(scores.get(2).substring(1));
    }

    @Test
    void aColumnThatMovedOnceInTrainingDoesNotRuinNewRows() throws IOException {
        Random random = new Random(1);
        Path seen = table("seen.csv", "a,b,c,rare", row -> correlated(random) + (row == 5 ? 1 : 0));
        Path later = table("later.csv", "a,b,c,rare", row -> correlated(random) + (row % 10 == 0 ? 12 : 0));
        Psd.succeed("train", seen, "--out", model(), "--units=16", "--lambda=0.2");
        assertThat(encode(later, folder.resolve("rebuilt.npy")).number("explainedVariance"))
                .isGreaterThan(0.7);
    }

    private static String correlated(Random random) {
        double shared = 10 * random.nextGaussian();
        return shared + "," + (shared + 3 * random.nextGaussian()) + "," + 10 * random.nextGaussian() + ",";
    }

    @Test
    void aModelsFeatureCannotBecomeTheLabel() throws IOException {
        Path table = table("table.csv", "hz,x,k", row -> row(row, 0));
        assertThat(train(table).status()).isZero();
        Psd refused = Psd.call("train", table, "--from", model(), "--label-column=k", "--out", folder.resolve("b.zip"));
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).contains("\"k\" cannot be the label, because the model reads it as a feature");
    }

    @Test
    void aDominantValueIsInTheJsonOrStopsTheRun() throws IOException {
        assertThat(train(table("large.csv", "hz,x,k", row -> row == 9 ? "1e6,1,1" : row(row, 0)))
                        .out())
                .contains("row 10 (line 11), column 1 (hz)");
        Psd refused = train(table("huge.csv", "hz,x,k", row -> row == 9 ? "1,1e30,1" : row(row, 0)));
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).contains("row 10 (line 11), column 2 (x)");
    }

    @Test
    void theLibrarysAdviceBecomesFlags() throws IOException {
        Path file = folder.resolve("table.csv");
        assertThat(train(Files.writeString(file, "0,1,2\n4,5,6\n")).err()).contains("with --header or --no-header.");
        Files.writeString(file, "é,`size(cm)x`\n1,`eval(1)`\n", StandardCharsets.ISO_8859_1);
        assertThat(train(file).err()).contains("with --charset.");
        assertThat(train(file, "--charset=latin1").err()).contains("(`size(cm)x`): \"`eval(1)`\" is not a number");
    }

    @Test
    void theCommandClosesWhatItOpensEvenWhenItFails() throws IOException {
        assumeTrue(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean);
        UnixOperatingSystemMXBean system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        Path table = table("table.csv", "hz,x,k", row -> row(row, 0));
        Path broken = table("broken.csv", "hz,x,k", row -> row == 50 ? "1,x,1" : row(row, 0));
        train(table);
        long before = system.getOpenFileDescriptorCount();
        for (int call = 0; call < 10; call++) {
            Psd.succeed("score", model(), table);
            assertThat(Psd.call("predict", model(), table).err()).contains("no classifier");
            assertThat(Psd.call("score", model(), broken).err()).contains("line 52");
            assertThat(system.getOpenFileDescriptorCount()).isLessThanOrEqualTo(before);
        }
    }
}
