package org.psd4j.zoo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.shade.guava.primitives.Bytes;

class ArrayFileTest {
    @TempDir
    Path folder;

    private Path npy(String type, String order, String shape, String hex) throws IOException {
        String header = "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n".formatted(type, order, shape);
        byte[] head = ("\u0093NUMPY\u0001\u0000" + (char) header.length() + "\u0000" + header)
                .getBytes(StandardCharsets.ISO_8859_1);
        return Files.write(
                folder.resolve("array.npy"), Bytes.concat(head, HexFormat.of().parseHex(hex)));
    }

    @ParameterizedTest
    @CsvSource({
        "|u1,01c8,200",
        "<i2,0100feff,-2",
        ">u2,0001ffff,65535",
        "<f2,003c00c1,-2.5",
        ">f4,3f800000c0200000,-2.5",
        "<f8,000000000000f03f00000000000004c0,-2.5",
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
    void badArraysAreExplained() {
        assertThatThrownBy(() -> new DataReader().open(npy("<f4", "False", "2000000000, 768", "00")))
                .hasMessageContaining("more than the file holds");
        assertThatThrownBy(() -> new DataReader().open(npy("<c8", "False", "1, 1", "00")))
                .hasMessageContaining("type c8");
        assertThatThrownBy(() -> new DataReader()
                        .open(npy(">f4", "False", "1, 2", "000000007fc00000"))
                        .readAll())
                .hasMessageContaining("row 1, column 2");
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
