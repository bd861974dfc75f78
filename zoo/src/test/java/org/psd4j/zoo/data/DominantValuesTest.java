package org.psd4j.zoo.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.psd4j.model.Normalization;

class DominantValuesTest {
    private static final int ROWS = 400;

    private final Random random = new Random(1);

    @TempDir
    Path folder;

    private List<String> warnings(Normalization normalization, IntFunction<String> row) throws IOException {
        Path table = Files.write(
                folder.resolve("table.csv"),
                IntStream.range(0, ROWS).mapToObj(row).toList());
        List<String> warnings = new ArrayList<>();
        try (Samples samples = new DataReader().open(table)) {
            Scaling.fit(normalization, samples, warnings::add);
        }
        return warnings;
    }

    @ParameterizedTest
    @CsvSource({"-9999,8", "-9999,50", "-9999,90", "65535,30", "1.0E30,20"})
    void aFillerIsNamedAtAnyShareEvenIfTheLogStartsWithIt(float filler, int percent) throws IOException {
        int count = ROWS * percent / 100;
        assertThat(warnings(
                        Normalization.COLUMN,
                        row -> random.nextGaussian() + "," + (row < count ? filler : 60 + random.nextGaussian())))
                .singleElement()
                .asString()
                .contains(
                        "row 1 (line 1), column 2: the value " + filler, (count - 1) + " more", "`missingValues(...)`");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 16})
    void longRowsAreCounted(int every) throws IOException {
        assertThat(warnings(
                        Normalization.CENTER,
                        row -> random.doubles(30, -1, 1)
                                .mapToObj(value -> Double.toString(row % every == 2 ? 100 * value : value))
                                .collect(Collectors.joining(","))))
                .singleElement()
                .asString()
                .contains("Its row lies with " + (ROWS / every - 1) + " more");
    }

    @Test
    void aCoarseSensorThatJittersDrawsNoWarning() throws IOException {
        assertThat(warnings(Normalization.COLUMN, row -> "1," + (32 + (row % 5 - 2) / 2 + random.nextDouble() / 1000)))
                .isEmpty();
    }

    @Test
    void aChangeOfUnitIsNamed() throws IOException {
        assertThat(warnings(Normalization.COLUMN, row -> "1," + (row < 300 ? 1 : 1000) * (3 + random.nextDouble())))
                .singleElement()
                .asString()
                .contains("with 99 more (25.0% of the rows)");
    }

    @Test
    void switchesAndColumnsThatAreOftenZeroDrawNoWarning() throws IOException {
        assertThat(warnings(
                        Normalization.COLUMN,
                        row -> row % 2 * 3000 + "," + (row % 3 == 0 ? 0 : 500 * random.nextDouble())))
                .isEmpty();
    }
}
