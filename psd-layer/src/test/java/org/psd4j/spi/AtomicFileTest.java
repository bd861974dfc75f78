package org.psd4j.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AtomicFileTest {
    @TempDir
    Path folder;

    private static String mode(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }

    @ParameterizedTest
    @DisabledOnOs(OS.WINDOWS)
    @ValueSource(strings = {"rw-------", "rw-rw-rw-", "r--r-----"})
    void aReplacedFileKeepsItsModeAndIsPrivateWhileItIsWritten(String mode) throws IOException {
        Path file = Files.writeString(folder.resolve("model.zip"), "old");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
        AtomicFile.write(
                file,
                partial -> assertThat(mode(Files.writeString(partial, "new"))).isEqualTo("rw-------"));
        assertThat(file).hasContent("new");
        assertThat(mode(file)).isEqualTo(mode);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aNewFileGetsTheUsualMode() throws IOException {
        AtomicFile.write(folder.resolve("new"), partial -> Files.writeString(partial, "new"));
        assertThat(mode(folder.resolve("new"))).isEqualTo(mode(Files.createFile(folder.resolve("usual"))));
    }

    @Test
    void aFailedWriteNamesTheFileAndLeavesNothing() {
        Path file = folder.resolve("codes.npy");
        IOException full = new IOException("No space left on device");
        assertThatThrownBy(() -> AtomicFile.write(file, partial -> {
                    throw full;
                }))
                .hasMessage("Cannot write " + file + ": No space left on device");
        assertThatThrownBy(() -> AtomicFile.write(file, partial -> {
                    throw new UncheckedIOException(full);
                }))
                .hasMessage("Cannot write " + file + ": No space left on device");
        assertThat(folder).isEmptyDirectory();
    }
}
