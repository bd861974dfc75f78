package org.psd4j.internal.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class ArchiveTest {
    @ParameterizedTest
    @CsvSource({"GGUF, is not a model: it is not a zip file", "PK, is truncated or damaged"})
    void aFileLargerThanAnyArrayIsRefusedByItsCause(String start, String cause, @TempDir Path folder)
            throws IOException {
        Path file = folder.resolve("large");
        try (FileChannel sparse = FileChannel.open(
                file, StandardOpenOption.CREATE_NEW, StandardOpenOption.SPARSE, StandardOpenOption.WRITE)) {
            sparse.write(StandardCharsets.US_ASCII.encode(start));
            sparse.write(ByteBuffer.allocate(1), 1L << 31);
        }
        assertThatThrownBy(() -> Archive.of(file, "model")).hasMessageContainingAll("large", cause);
    }

    @Test
    void aStreamOfAnotherKindIsNotReadToItsEnd() throws IOException {
        InputStream in = new ByteArrayInputStream(new byte[1000]);
        assertThatThrownBy(() -> Archive.of(in, "model")).hasMessageContaining("not a zip file");
        assertThat(in.available()).isGreaterThan(990);
    }

    @Test
    void noChangedByteGivesOtherValues() throws IOException {
        INDArray values = Nd4j.createFromArray(1f, -2f, 3.5f);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (ArchiveWriter writer = new ArchiveWriter(out)) {
            writer.add("values", values);
        }
        int refused = 0;
        for (int at = 0; at < out.size(); at++) {
            byte[] bytes = out.toByteArray();
            bytes[at] ^= 0x55;
            try (Archive archive = Archive.of(new ByteArrayInputStream(bytes), "model")) {
                assertThat(archive.array("values")).isEqualTo(values);
            } catch (IOException e) {
                assertThat(e).hasMessageMatching("The stream is (not a model|truncated or damaged).*");
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(out.size() / 3);
    }

    @Test
    void aStreamOfSeveralBlocksIsReadWholeAndTheWritersStaysOpen(@TempDir Path folder) throws IOException {
        byte[] noise = new byte[17 << 20];
        new Random(1).nextBytes(noise);
        Path file = folder.resolve("archive");
        try (OutputStream out = Files.newOutputStream(file)) {
            try (ArchiveWriter writer = new ArchiveWriter(out)) {
                writer.add("noise", noise);
                writer.add("last", "Größe".getBytes(StandardCharsets.UTF_8));
            }
            out.write(0);
        }
        try (InputStream in = Files.newInputStream(file);
                Archive archive = Archive.of(in, "model")) {
            assertThat(archive.text("noise").equals(new String(noise, StandardCharsets.UTF_8)))
                    .isTrue();
            assertThat(archive.text("last")).isEqualTo("Größe");
        }
    }
}
