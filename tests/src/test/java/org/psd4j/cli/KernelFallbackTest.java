package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KernelFallbackTest {
    @ParameterizedTest
    @ValueSource(strings = {"-XX:-UseFMA", "-XX:TieredStopAtLevel=1"})
    void aJvmThatCannotCompileVectorsFallsBackAndSaysWhy(String flag, @TempDir Path folder) throws Exception {
        Path log = folder.resolve("log");

        Process process = Psd.start(
                List.of("--add-modules=jdk.incubator.vector", flag),
                log,
                "train",
                Psd.sensorTable(folder.resolve("t.csv"), 20),
                "--ignore-columns=1,2,3",
                "--units=4",
                "--epochs=2",
                "--out",
                folder.resolve("m.zip"));

        assertThat(process.waitFor()).isZero();
        assertThat(Files.readAllLines(log))
                .filteredOn(line -> line.contains("cannot be compiled"))
                .singleElement()
                .asString()
                .contains(flag);
    }
}
