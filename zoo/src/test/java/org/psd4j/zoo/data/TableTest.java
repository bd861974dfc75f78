package org.psd4j.zoo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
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
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.PsdLayer;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.internal.Stacks;

class TableTest {
    private final List<String> warnings = new ArrayList<>();

    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("table.csv"), text);
    }

    private Samples open(DataReader reader, String text) throws IOException {
        return reader.warnings(warnings::add).open(file(text.replace('/', '\n')));
    }

    /** Returns a reader for an untrained model of the given table. */
    private DataReader likeModelOf(DataReader reader, String text) throws IOException {
        try (Samples samples = open(reader, text)) {
            warnings.clear();
            return new DataReader()
                    .like(PsdModel.builder(
                                    Stacks.of(
                                            1,
                                            samples.shape(),
                                            new PsdLayer.Builder().nOut(2).build()),
                                    Scaling.fit(Normalization.COLUMN, samples, warnings::add))
                            .columns(samples.columns().orElseThrow())
                            .build());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a,b\n1.5,2\n-3,40\n",
                "1.5,2\n-3,40",
                "a,b,\n1.5,2,\n-3,40,\n",
                "\uFEFFa;b\r\n1,5;2\r\n\r\n;\r\n-3;4E1\r\n",
                "\n\"a\"\t\"b\"\n 1.5 \t\"2\"\n-3\t40\n",
                "a,b\n1.5,2,\n-3,40,\n",
                "a,b,,\n1.5,2,,\n-3,40,,\n,,,\n",
                "1.500000e+00 2.000000e+00\n-3.000000e+00 4.000000e+01\n",
                "# a b\n  1.5   2\n -3  40\n",
                "# Made by a logger on Monday\n1.5 2\n-3 40\n",
                "# a,b\n1.5,2\n-3,40\n",
                ",0,1\n0,1.5,2\n1,-3,40\n",
                "\"\",\"a\",\"b\"\n\"Oslo\",1.5,2\n\"Bergen\",-3,40\n",
                "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" -3 40\n",
                "Report,\n,\na,b\n1.5,2\n-3,40\n",
                "Pump report\nRows,2\n\n,a,b\n0,1.5,2\n1,-3,40\n",
                "a,b\nkg,m3/h\n1.5,2\n-3,40\n",
                "Report\n,a,b\n,[1/min],\n0,1.5,2\n1,-3,40\n",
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
                "a,b/1,2/3,NaN|line 3, column 2 (b): the value is missing (NaN). Fill it in, remove the row, or",
                "a,b/1,2/3,n.a.|line 3, column 2 (b): \"n.a.\" is not a number",
                "a,b/1,2/3,offline|name it in `missingValues(...)`",
                "a,b/offline,offline/1,2|line 2, column 1 (a): \"offline\" is not a number",
                "a,b/1 kg,2 m/1,2|line 2, column 1 (a): \"1 kg\" is not a number",
                "a,b/1,2/kg,m|line 3, column 1 (a): \"kg\" is not a number",
                "a,b/1,1e39|line 2, column 2 (b): 1e39 is too large",
                "1,-inf/1,2|line 1, column 2: -inf is too large",
                "a;b/1,5;2/2.5;3|line 3, column 1 (a): \"2.5\" and the earlier \"1,5\" mix",
                "a;b/1,5;2/1.625;3|line 3, column 1 (a): \"1.625\" could have a decimal point",
                "a;b/1,5;2500/2;1.625|line 3, column 2 (b): \"1.625\" could have a decimal point",
                "a;b/1;12,34,5|\"12,34,5\" is not a number",
                "a,b,c/1,2,3/1,174,5,|line 3 has 4 columns",
                "a;b/987;2/1.174;3|line 3, column 1 (a): \"1.174\" could have a decimal point or a thousands",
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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "B,KIND,A/2,up,1.5",
                "# a,b,kind/1.5,2,up",
                "Monday report,,/,,/a,b,kind/1.5,2,up",
                "Sensors,,Truth/a,b,kind/1.5,2,up",
                ",a,b,kind/0,1.5,2,up",
                "a\tb\tkind/\"1\"\t1.5\t2\tup",
                "a,b,kind/1.5,2,up,"
            })
    void aModelFindsItsColumnsHoweverTheHeaderWasSaved(String text) throws IOException {
        Samples samples = open(likeModelOf(new DataReader().labelColumn("Kind"), "a,b,kind/1,2,up/3,5,down"), text);
        assertThat(samples.readAll().toFloatMatrix()).isDeepEqualTo(new float[][] {{1.5f, 2}});
        assertThat(samples.label(0)).isEqualTo("up");
    }

    @Test
    void namesThatDifferOnlyInCaseStayApartAndAnAbsentOneListsThoseFound() throws IOException {
        DataReader reader = likeModelOf(new DataReader().ignoreColumns(List.of("T")), "t,T,x/1,2,3/4,5,7");
        assertThat(open(reader, "T,t,X/1,2,3").readAll().toFloatVector()).containsExactly(2, 3);
        assertThatThrownBy(() -> open(reader, "T,x/1,2")).hasMessageContainingAll("no column \"t\"", "are T, x.");
    }

    @Test
    void aNamelessIndexIsAnIdAndATitleIsReported() throws IOException {
        Samples samples = open(new DataReader(), ",0,1,2/10,0.5,1,2/11,3,4,5");
        assertThat(samples.columns().orElseThrow().features()).containsExactly("0", "1", "2");
        assertThat(samples.id(1)).containsExactly("11");
        assertThat(open(new DataReader().like(samples), "2,0,1/3,1,2").read(0).toFloatVector())
                .containsExactly(1, 2, 3);
        assertThat(open(new DataReader(), ",a/0.5,1/0.7,3").shape()).containsExactly(2);
        warnings.clear();
        open(new DataReader(), "Report//a,b,c/1,2,3");
        assertThat(warnings).singleElement().asString().contains("starts on line 3");
    }

    @Test
    void aModelsFeatureCannotTakeAnotherRole() throws IOException {
        String table = "a,y/1,0/2,1";
        for (DataReader reader : List.of(
                likeModelOf(new DataReader(), table).labelColumn("Y"),
                likeModelOf(new DataReader(), table).idColumns(List.of("2")),
                likeModelOf(new DataReader(), table).ignoreColumns(List.of("y")))) {
            assertThatThrownBy(() -> open(reader, table))
                    .hasMessageContainingAll("\"y\" cannot be", "the model reads it as a feature");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TOA5,Rig,CR300,4711,Std.10,2208", "TOA5,Rig,CR300,4711,Std.10", "Rig"})
    void aLoggersTitleAndUnitsArePassedOverWithANote(String title) throws IOException {
        Samples samples = open(
                new DataReader().idColumns(List.of("1", "2")),
                title + "/TIME,N,a,b,c/TS,RN,Deg C,bar,V/,,Avg,Avg,Smp/"
                        + "2024-03-13 00:00,0,1,2,3/2024-03-13 00:01,1,4,5,6");
        assertThat(samples.columns().orElseThrow().features()).containsExactly("a", "b", "c");
        assertThat(samples.readAll().data().asFloat()).containsExactly(1, 2, 3, 4, 5, 6);
        assertThat(warnings).hasSize(3);
        assertThat(warnings.get(1)).contains("line 3", "row of units: TS, RN, Deg C");
    }

    @Test
    void aFirstSampleWithoutNumbersIsNoRowOfUnits() {
        assertThatThrownBy(() -> open(new DataReader().idColumns(List.of("t")), "t,a,b/Mar 13,err,off/Mar 14,1,2"))
                .hasMessageContaining("line 2, column 2 (a): \"err\" is not a number");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a,b/\"1,234\",0.5/\"-1,234,567\",\"2,000.25\"",
                "a;b/1.234;0,5/-1.234.567;2.000,25",
                "a;b/1 234;0,5/-1\u00A0234\u00A0567;2\u202F000,25",
                "a\tb/1'234\t0.5/-1’234’567\t2'000.25"
            })
    void thousandsSeparatorsAreReadWhereTheTableShowsWhatTheyAre(String text) throws IOException {
        assertThat(open(new DataReader(), text).readAll().data().asFloat())
                .containsExactly(1234, 0.5f, -1234567, 2000.25f);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aSeparatorThatOnlyAnotherColumnExplainsDrawsANote() throws IOException {
        assertThat(open(new DataReader(), "a;b/kg;m/1.234;2/987;2,5")
                        .readAll()
                        .data()
                        .asFloat())
                .containsExactly(1234, 2, 987, 2.5f);
        assertThat(warnings).hasSize(2).last().asString().contains("\"1.234\" is read with a thousands separator");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"-9999", "-9999.0", "-9999,00", "-9.999E3", "−9 999", "-999,900024", "Unavailable", "1e39", "INF"
            })
    void aMarkerIsMissingHoweverItIsSpelt(String marker) throws IOException {
        DataReader reader = new DataReader().missingValues(List.of("-9999", "-999.9", "unavailable", "1E+39", "inf"));
        String table = marker + ";1/2,5;2/4,5;4";
        assertThat(open(reader.missing(Missing.MEAN), table).readAll().data().asFloat())
                .containsExactly(3.5f, 1, 2.5f, 2, 4.5f, 4);
        assertThatThrownBy(() -> open(reader.missing(Missing.REFUSE), "a;b/" + table))
                .hasMessageContaining("line 2, column 1 (a): the value is missing (" + marker + ")");
    }

    @Test
    void booleansAreOneAndZero() throws IOException {
        assertThat(open(new DataReader(), "True,2/FALSE,3").readAll().data().asFloat())
                .containsExactly(1, 2, 0, 3);
    }

    @Test
    void naIsNoClassUnlessItIsQuoted() throws IOException {
        assertThat(open(new DataReader().labelColumn("k"), "x,k/1,EU/5,NA/2,None")
                        .classNames())
                .containsExactly("EU", "None");
        assertThat(warnings).singleElement().asString().contains("label NA count as unlabelled (1 of 3)");
        assertThat(open(new DataReader().labelColumn("k"), "x,k/1,\"EU\"/5,\"NA\"")
                        .classNames())
                .containsExactly("EU", "NA");
    }

    @Test
    void aWholeNumberIsOneClassHoweverItIsWritten() throws IOException {
        Samples samples = open(new DataReader().labelColumn("k"), "x,k/1,0.0/1,0/1,10.0/1,1.5/1,010");
        assertThat(samples.classNames()).containsExactly("0", "010", "1.5", "10.0");
        assertThat(samples.classIndices(List.of("10", "0.0", "1.5"))).containsExactly(1, 1, 0, 2, -1);
    }

    @Test
    void aPointThatCouldSeparateThousandsIsJudgedByTheModelOrElseReported() throws IOException {
        String table = "a;b/1.174;2/1.510;3";
        DataReader thousands = likeModelOf(new DataReader(), "a,b/1100,2/1500,3");
        assertThatThrownBy(() -> open(thousands, table)).hasMessageContainingAll("\"1.174\"", "usually near 1300");
        assertThat(open(likeModelOf(new DataReader(), "a,b/1.1,2/1.5,3"), table)
                        .read(0)
                        .toFloatVector())
                .containsExactly(1.174f, 2);
        assertThat(warnings).isEmpty();
        open(new DataReader(), table);
        assertThat(warnings).singleElement().asString().contains("thousands separator");
    }

    @Test
    void anEmptyRowNeverShiftsAModelsResults() throws IOException {
        String table = "a,b/1,2/,//5,8";
        DataReader reader = likeModelOf(new DataReader(), "a,b/1,2/3,6");
        assertThatThrownBy(() -> open(reader, table)).hasMessageContainingAll("line 3", "Missing.MEAN");
        assertThat(open(reader.missing(Missing.MEAN), table).readAll().data().asFloat())
                .containsExactly(1, 2, 2, 4, 5, 8);
        assertThat(open(new DataReader(), table).size()).isEqualTo(2);
        assertThat(warnings).singleElement().asString().contains("empty rows are passed over (1, from line 3");
    }

    @Test
    void aModelRemembersTheMeansThatFilledItsTable() throws IOException {
        DataReader reader = likeModelOf(new DataReader().missing(Missing.MEAN), "1,NA/,10/4,20/NaN,60");
        assertThat(open(reader, "NA,7/1,").readAll().data().asFloat()).containsExactly(2.5f, 7, 1, 30);
        assertThatThrownBy(() -> open(reader.missing(Missing.REFUSE), "1,7/1,")).hasMessageContaining("missing");
        assertThatThrownBy(() -> open(new DataReader().missing(Missing.MEAN), "a,b/1,/2,NA"))
                .hasMessageContainingAll("column 2 (b)", "no mean");
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "UTF-16", "x-UTF-16LE-BOM"})
    void anotherEncodingMustBeNamed(String name) throws IOException {
        Charset charset = Charset.forName(name);
        Path file = Files.writeString(folder.resolve("table.csv"), "état,x\ncafé,1\n", charset);
        assertThatThrownBy(() -> new DataReader().open(file)).hasMessageContainingAll("not UTF-8", "charset");
        assertThat(new DataReader()
                        .charset(charset)
                        .labelColumn("état")
                        .open(file)
                        .classNames())
                .containsExactly("café");
    }

    @Test
    void anOffsetIsRemovedBeforeRoundingAndOtherTablesStayFloats() throws IOException {
        Samples samples = open(new DataReader(), "hz/2400000001/2400000081");
        Preprocessing fitted = Scaling.fit(Normalization.COLUMN, samples, warnings::add);
        assertThat(samples.read(0).dataType()).isEqualTo(DataType.FLOAT);
        assertThat(fitted.apply(samples.as(fitted.inputType()).readAll()).data().asDouble())
                .containsExactly(-1, 1);
        assertThat(warnings).isEmpty();
        Scaling.fit(Normalization.NONE, samples, warnings::add);
        assertThat(warnings).singleElement().asString().contains("floats");
        assertThat(Scaling.fit(Normalization.COLUMN, open(new DataReader(), "x/0.1/0.7"), warnings::add)
                        .inputType())
                .isEqualTo(DataType.FLOAT);
    }

    @Test
    void aDominantValueIsNamedByItsLineAndColumn() throws IOException {
        Samples samples = open(
                new DataReader().idColumns(List.of("id")),
                IntStream.range(0, 50)
                        .mapToObj(row -> "r" + row + "," + (row == 16 ? 1_000_000 : row % 7 * 10))
                        .collect(Collectors.joining("/", "id,x/", "")));
        for (Normalization normalization : Normalization.values()) {
            warnings.clear();
            Scaling.fit(normalization, samples.filter(row -> row > 3), warnings::add);
            assertThat(warnings)
                    .singleElement()
                    .asString()
                    .contains("row 17 (line 18), column 2 (x): the value 1000000");
        }
    }

    @Test
    void aFeatureThatCountsUpDrawsAWarning() throws IOException {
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
        Samples samples = new DataReader()
                .warnings(warnings::add)
                .labelColumn("kind")
                .open(file("kind,x\ncafé,1\ncafe\u0301,2.5\n,3.5\n"));
        assertThat(samples.classNames()).containsExactly("café");
        assertThat(warnings).singleElement().asString().contains("sum of the others");
    }
}
