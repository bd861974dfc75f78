package org.psd4j.zoo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;

class ArrayFileTest {
    @TempDir
    Path folder;

    private Path npy(String type, String order, String shape, String hex) throws IOException {
        String header = "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n".formatted(type, order, shape);
        byte[] head = ("\u0093NUMPY\u0001\u0000" + (char) header.length() + "\u0000" + header)
                .getBytes(StandardCharsets.ISO_8859_1);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(head);
        bytes.write(HexFormat.of().parseHex(hex));
        return Files.write(folder.resolve("array.npy"), bytes.toByteArray());
    }

    private Path doubles(String shape, double... values) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Double.BYTES);
        bytes.asDoubleBuffer().put(values);
        return npy(">f8", "False", shape, HexFormat.of().formatHex(bytes.array()));
    }

    private Samples labelled(DataReader reader, String table) throws IOException {
        return reader.labels(Files.writeString(folder.resolve("labels.csv"), table.replace('/', '\n')))
                .open(doubles("3, 1", 1, 2, 3));
    }

    @ParameterizedTest
    @CsvSource({
        "|u1,01c8,200",
        "<i2,0100feff,-2",
        ">u2,0001ffff,65535",
        "<f2,003c00c1,-2.5",
        ">f4,3f800000c0200000,-2.5",
        "<f8,000000000000f03f00000000000004c0,-2.5",
        ">u8,00000000000000018000000000000000,9.223372e18",
        "|b1,0100,0"
    })
    void ordinaryTypesAreRead(String type, String hex, float second) throws IOException {
        assertThat(new DataReader()
                        .open(npy(type, "False", "1, 2", hex))
                        .readAll()
                        .toFloatVector())
                .containsExactly(1, second);
    }

    @Test
    void fortranOrderGivesTheSameSamples() throws IOException {
        Samples samples = new DataReader().open(npy("|u1", "True", "2, 2, 3", "000603090107040a0208050b"));
        assertThat(samples.shape()).containsExactly(1, 2, 3);
        assertThat(samples.read(1).ravel().toIntVector()).containsExactly(6, 7, 8, 9, 10, 11);
    }

    @Test
    void channelsLastComeFirst() throws IOException {
        Samples samples = new DataReader().open(npy("|u1", "False", "1, 5, 1, 2", "00050106020703080409"));
        assertThat(samples.shape()).containsExactly(2, 5, 1);
        assertThat(samples.readAll().ravel().toIntVector()).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    }

    @ParameterizedTest
    @CsvSource({">i8,000000008f0d1801", ">u4,8f0d1801", ">f8,41e1e1a300200000"})
    void wideTypesAreFloatsUnlessDoublesAreAskedFor(String type, String hex) throws IOException {
        Samples samples = new DataReader().open(npy(type, "False", "1, 1", hex));
        assertThat(samples.read(0).dataType()).isEqualTo(DataType.FLOAT);
        Samples view = samples.followedBy(samples).select(1, 0).as(DataType.DOUBLE);
        assertThat(view.readAll().data().asDouble()).containsExactly(2_400_000_001.0, 2_400_000_001.0);
    }

    @Test
    void nanIsFilledWithItsColumnsMeanInTheTrainingData() throws IOException {
        Samples training =
                new DataReader().missing(Missing.MEAN).open(doubles("3, 2", 1, Double.NaN, 2, 10, Double.NaN, 20));
        assertThat(training.read(2, 0, 1).data().asFloat()).containsExactly(1.5f, 20, 1, 15, 2, 10);
        training.close();
        assertThat(new DataReader()
                        .like(training)
                        .open(doubles("1, 2", 7, Double.NaN))
                        .read(0)
                        .toFloatVector())
                .containsExactly(7, 15);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "text,Label/x,sit down/y,up/z,sit down|sit down,up,sit down",
                "intent/sit down/up/sit down//|sit down,up,sit down",
                "sit down/up/sit down|sit down,up,sit down",
                "label/a//b/|a,,b",
                "label,who/a,1/,/NA,3|a,,",
                ",0/0,7/1,8.0/2,8|7,8,8",
                "1.000000000000000000e+00/0/1|1,0,1"
            })
    void aTableLabelsAnArrayRowForRow(String table, String expected) throws IOException {
        Samples samples = labelled(new DataReader(), table);
        assertThat(String.join(",", samples.label(0), samples.label(1), samples.label(2)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "label/a/b|has 2 rows below its header, but there are 3 samples",
                "label/a/b/a/b|has 4 rows below its header",
                "a/b/a/b|line 1 could be a header",
                "kind/a/b|line 1 could be a header",
                "kind,text/a,x/b,y/a,z|its columns are kind, text",
                "label,text/a,x/b,y, and more/a,z|line 3 has 3 columns"
            })
    void labelsThatMightBeShiftedAreRefused(String table, String message) {
        assertThatThrownBy(() -> labelled(new DataReader(), table)).hasMessageContainingAll("labels.csv", message);
    }

    @Test
    void theOtherColumnsOfTheLabelsAreIds() throws IOException {
        String table = "label,who,text/a,p,x/b,q,y/a,p,z";
        Samples samples = labelled(new DataReader().labelColumn("who"), table);
        assertThat(samples.classNames()).containsExactly("p", "q");
        assertThat(samples.idNames()).containsExactly("row", "label", "text");
        assertThat(samples.select(1).id(0)).containsExactly("2", "b", "y");
        assertThat(labelled(new DataReader().idColumns(List.of("text")), table).id(2))
                .containsExactly("z");
    }

    @Test
    void anInterruptedReaderLeavesTheOthersWorkingAndClosingEndsAllViews() throws IOException {
        Samples samples = new DataReader().open(doubles("2, 1", 4, 5));
        CompletableFuture<?> interrupted = CompletableFuture.runAsync(
                () -> {
                    Thread.currentThread().interrupt();
                    samples.read(0);
                },
                task -> new Thread(task).start());
        assertThatThrownBy(interrupted::join).hasRootCauseInstanceOf(InterruptedIOException.class);
        assertThat(samples.read(1).toFloatVector()).containsExactly(5);
        samples.select(1).map(batch -> batch).close();
        assertThatThrownBy(() -> samples.read(1)).hasMessageContaining("closed");
        samples.close();
    }

    @Test
    void anArrayInAZipIsRead() throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(folder.resolve("data.npz"), Map.of("create", "true"));
                Samples samples = new DataReader().open(Files.copy(doubles("2, 1", 4, 5), zip.getPath("x.npy")))) {
            assertThat(samples.readAll().data().asFloat()).containsExactly(4, 5);
        }
    }

    @Test
    void badArraysAreExplained() {
        assertThatThrownBy(() -> new DataReader().open(npy("<f4", "False", "2000000000, 768", "00")))
                .hasMessageContaining("more than the file holds");
        assertThatThrownBy(() -> new DataReader().open(npy("<c8", "False", "1, 1", "00")))
                .hasMessageContaining("type c8");
        assertThatThrownBy(() -> new DataReader()
                        .open(npy(">f4", "False", "1, 2", "000000007fc00000"))
                        .readAll())
                .hasMessageContaining("row 1, column 2: the value is missing (NaN). " + ArrayFile.FILL_ADVICE);
    }

    @Test
    void anIdxFileFindsItsCompressedLabels() throws IOException {
        byte[] images = HexFormat.of().parseHex("00000803000000020000000100000002" + "0102ff04");
        Path file = Files.write(folder.resolve("few-images-idx3-ubyte"), images);
        try (OutputStream labels =
                new GZIPOutputStream(Files.newOutputStream(folder.resolve("few-labels-idx1-ubyte.gz")))) {
            labels.write(HexFormat.of().parseHex("00000801000000020a02"));
        }
        Samples samples = new DataReader().open(file);
        assertThat(samples.readAll().ravel().toIntVector()).containsExactly(1, 2, 255, 4);
        assertThat(samples.classNames()).containsExactly("2", "10");
        Files.write(file, Arrays.copyOf(images, images.length - 1));
        assertThatThrownBy(() -> new DataReader().open(file)).hasMessageContaining("truncated");
    }
}
