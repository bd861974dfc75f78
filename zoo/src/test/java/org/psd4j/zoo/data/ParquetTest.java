package org.psd4j.zoo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The files are those that {@code write.py} had pyarrow, pandas, Spark and safetensors write. */
class ParquetTest {

    private static final Path WRITTEN = Path.of("src/test/resources/org/psd4j/zoo/data/written");
    private static final INDArray VECTORS =
            Nd4j.arange(12).castTo(DataType.FLOAT).reshape(4, 3).div(4);

    @ParameterizedTest
    @ValueSource(strings = {"none", "snappy", "gzip", "zstd", "lz4"})
    void vectorsComeWithTheirTextsAndLabelsUnderEveryUsualCodec(String codec) throws IOException {
        try (Samples samples = new DataReader().open(WRITTEN.resolve(codec + ".parquet"))) {
            assertThat(samples.readAll()).isEqualTo(VECTORS);
            assertThat(IntStream.range(0, 4).mapToObj(samples::label)).containsExactly("NA", "y", "", "y");
            assertThat(samples.idNames()).containsExactly("row", "text");
            assertThat(samples.id(0)).containsExactly("1", "café");
        }
    }

    @Test
    void sparksFolderOfPartsIsOneFileOfVectorsOrOneTable() throws IOException {
        try (Samples vectors = new DataReader().open(WRITTEN.resolve("spark"));
                Samples table = new DataReader()
                        .ignoreColumns(List.of("v"))
                        .labelColumn("label")
                        .idColumns(List.of("time"))
                        .open(WRITTEN.resolve("spark"))) {
            assertThat(vectors.readAll()).isEqualTo(VECTORS);
            assertThat(vectors.id(3)).containsExactly("4", "2024-01-01T12:00:00", "0.75");
            assertThat(table.readAll().toFloatVector()).containsExactly(0, 0.25f, 0.5f, 0.75f);
            assertThat(IntStream.range(0, 4).mapToObj(table::label)).containsExactly("0", "1", "", "1");
        }
    }

    @Test
    void aTableKeepsItsIndexTypesAndNulls() throws IOException {
        DataReader reader = new DataReader().labelColumn("kind").idColumns(List.of("time"));
        assertThatIOException()
                .isThrownBy(() -> reader.open(WRITTEN.resolve("pandas.parquet")))
                .withMessageContainingAll("line 2", "(a)");
        try (Samples table = reader.missing(Missing.MEAN)
                .open(WRITTEN.resolve("pandas.parquet"))
                .as(DataType.DOUBLE)) {
            assertThat(table.idNames()).containsExactly("index", "time");
            assertThat(table.id(1).get(1)).startsWith("2024-01-01T00:01:00");
            assertThat(table.read(1).toDoubleVector()).containsExactly((1.5 + 1.234 + 4) / 3, 2, 0);
            assertThat(table.read(3).toDoubleVector()).containsExactly(4, 4294967295.0, 1);
            assertThat(table.classNames()).containsExactly("x", "y");
        }
    }

    @Test
    void oneOfSeveralListsOrTensorsMustBeChosen() throws IOException {
        Path lists = WRITTEN.resolve("lists.parquet");
        Path tensors = WRITTEN.resolve("two.safetensors");
        assertThatIOException()
                .isThrownBy(() -> new DataReader().open(lists))
                .withMessageContainingAll("halves, holed, ragged", "vectorColumn");
        assertThatIOException().isThrownBy(() -> new DataReader().open(tensors)).withMessageContaining("other, v");
        assertThatIOException()
                .isThrownBy(() -> new DataReader().vectorColumn("ragged").open(lists))
                .withMessageContaining("row 2 has a vector of 2");
        try (Samples halves = new DataReader().vectorColumn("halves").open(lists);
                Samples tensor = new DataReader().vectorColumn("v").open(tensors);
                Samples holed = new DataReader()
                        .vectorColumn("holed")
                        .missing(Missing.MEAN)
                        .open(lists)) {
            assertThat(halves.readAll()).isEqualTo(tensor.readAll()).isEqualTo(VECTORS);
            assertThat(holed.readAll().toFloatMatrix())
                    .isDeepEqualTo(new float[][] {{2, 4, 4}, {1, 4, 3}, {3, 4, 5}, {2, 4, 4}});
        }
    }

    @Test
    void whatCannotBeReadIsNamed(@TempDir Path folder) throws IOException {
        assertThatIOException()
                .isThrownBy(() -> new DataReader().open(WRITTEN.resolve("brotli.parquet")))
                .withMessageContaining("BROTLI");
        byte[] whole = Files.readAllBytes(WRITTEN.resolve("snappy.parquet"));
        Path cut = Files.write(folder.resolve("cut.parquet"), Arrays.copyOf(whole, whole.length - 9));
        assertThatIOException().isThrownBy(() -> new DataReader().open(cut)).withMessageContaining("truncated");
        Files.write(Files.createDirectory(folder.resolve("label=a")).resolve("part.parquet"), whole);
        assertThatIOException().isThrownBy(() -> new DataReader().open(folder)).withMessageContaining("partitioned");
    }
}
