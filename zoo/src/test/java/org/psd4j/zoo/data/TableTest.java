package org.psd4j.zoo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("table.csv"), text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a,b\n1.5,2\n-3,40\n",
                "1.5,2\n-3,40",
                "a,b,\n1.5,2,\n-3,40,\n",
                "\uFEFFa;b\r\n1,5;2\r\n\r\n;\r\n-3;4E1\r\n",
                "\n\"a\"\t\"b\"\n 1.5 \t\"2\"\n-3\t40\n",
                "sep=;\na;b\n1.5;2\n-3;40\n"
            })
    void aTableReadsTheSameHoweverItWasSaved(String text) throws IOException {
        assertThat(new DataReader().open(file(text)).readAll().toFloatMatrix())
                .isDeepEqualTo(new float[][] {{1.5f, 2}, {-3, 40}});
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a,b/1,2//3,|line 4, column 2 (b): the value is missing",
                "a,b/1,2/3,NaN|line 3, column 2 (b): \"NaN\" is not a number",
                "a,b/1,2/3|line 3 has 1 columns",
                "a;b/1,234;2|line 2, column 1 (a): \"1,234\" could have a decimal comma",
                "a,a/1,2|column 2: the name \"a\" is used twice",
                "0,1,2/4,5,6|line 1 could be a header",
                "1,NA/2,3|line 1 could be a header",
                "a,b/1,\"2|quote",
                "a,b|no rows"
            })
    void whatIsMissingOrAmbiguousIsPlaced(String text, String message) {
        assertThatThrownBy(() -> new DataReader().open(file(text.replace('/', '\n'))))
                .hasMessageContainingAll("table.csv", message);
    }

    @Test
    void laterTablesAreMatchedByNameOrElseByPosition() throws IOException {
        Samples first =
                new DataReader().labelColumn("kind").idColumns(List.of("1")).open(file("key,x,kind,y\n007,1,up,2\n"));
        Samples shuffled = new DataReader().like(first).open(file("note,y,key,x\nhello,2,007,1\n"));
        assertThat(shuffled.readAll()).isEqualTo(first.readAll());
        assertThat(shuffled.id(0)).containsExactly("007");
        assertThat(new DataReader().like(first).open(file("9,1,2\n")).readAll()).isEqualTo(first.readAll());
        assertThatThrownBy(() -> new DataReader().like(first).open(file("key,x\n1,2\n")))
                .hasMessageContaining("no column \"y\"");
    }

    @Test
    void aFeatureThatCountsUpDrawsAWarning() throws IOException {
        List<String> warnings = new ArrayList<>();
        new DataReader()
                .warnings(warnings::add)
                .open(file("n,x\n"
                        + IntStream.range(0, 12)
                                .mapToObj(row -> row + "," + row % 3 + "\n")
                                .collect(Collectors.joining())));
        assertThat(warnings).singleElement().asString().contains("\"n\" looks like an id");
    }

    @Test
    void accentsMakeOneClassHoweverTheyAreSpeltAndATotalRowDrawsAWarning() throws IOException {
        List<String> warnings = new ArrayList<>();
        Samples samples = new DataReader()
                .warnings(warnings::add)
                .labelColumn("kind")
                .open(file("kind,x\ncafé,1\ncafe\u0301,2.5\n,3.5\n"));
        assertThat(samples.classNames()).containsExactly("café");
        assertThat(warnings).singleElement().asString().contains("sum of the others");
    }
}
