package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.psd4j.PsdKernels;
import org.psd4j.model.PsdModel;

class NoLostWorkTest {
    private static final List<String> VECTOR = List.of("--add-modules=jdk.incubator.vector");

    @TempDir
    Path folder;

    private Object[] train(Path table, Path model, Object... more) {
        Stream<Object> fixed =
                Stream.of("train", table, "--ignore-columns", "1,2,3", "--units", 24, "--epochs", 150, "--out", model);
        return Stream.concat(fixed, Arrays.stream(more)).toArray();
    }

    @Test
    void aKilledRunLeavesTheOldModelAndResumesToTheSameBits() throws Exception {
        Path table = Psd.sensorTable(folder.resolve("windows.csv"), 600);
        Path model = Files.writeString(folder.resolve("model.zip"), "the old model");
        Path log = folder.resolve("log");
        Process process = Psd.start(VECTOR, log, train(table, model, "--checkpoint-seconds", 0));
        while (process.isAlive() && !Files.readString(log).contains("epoch 5/")) {
            Thread.sleep(10);
        }
        assertThat(process.destroyForcibly().waitFor())
                .as(Files.readString(log))
                .isNotZero();
        assertThat(model).hasContent("the old model");

        assertThat(Psd.start(VECTOR, log, train(table, model, "--resume")).waitFor())
                .isZero();
        assertThat(Files.readString(log)).doesNotContain("epoch 2/").contains("epoch 150/");
        Psd.succeed(train(table, folder.resolve("unbroken.zip"), "--threads", 1));
        PsdKernels.setThreads(Runtime.getRuntime().availableProcessors());
        assertThat(PsdModel.load(model).network().params().toFloatVector())
                .isEqualTo(PsdModel.load(folder.resolve("unbroken.zip"))
                        .network()
                        .params()
                        .toFloatVector());
        assertThat(folder.resolve("model.zip.checkpoint")).doesNotExist();
    }

    @Test
    void withoutTheVectorFlagOneLineNamesItAndEverythingWorks() throws Exception {
        Path log = folder.resolve("log");
        Path table = Psd.sensorTable(folder.resolve("windows.csv"), 20);
        assertThat(Psd.start(
                                List.of(),
                                log,
                                "train",
                                table,
                                "--ignore-columns",
                                "1,2,3",
                                "--units",
                                4,
                                "--epochs",
                                2,
                                "--out",
                                folder.resolve("model.zip"))
                        .waitFor())
                .isZero();
        assertThat(Files.readAllLines(log))
                .filteredOn(line -> line.contains("--add-modules jdk.incubator.vector"))
                .hasSize(1);
    }

    @Test
    void mistakesGetOneLineAndTheRightStatusBeforeAnyWork() throws IOException {
        Path table = Psd.sensorTable(folder.resolve("windows.csv"), 20);
        Path model = folder.resolve("model.zip");
        Map<String, Psd> failures = Map.of(
                "Cannot write", Psd.call(train(table, table.resolve("model.zip"))),
                "no such file", Psd.call(train(folder.resolve("absent.csv"), model)),
                "not a psd4j model", Psd.call("predict", table, table),
                "line 2, column 1", Psd.call("train", table, "--out", model));
        Map<String, Psd> wrongCalls = Map.of(
                "--out", Psd.call("train", table),
                "-1.0", Psd.call(train(table, model, "--lambda", -1)),
                "needs images", Psd.call(train(table, model, "--arch", "two-stage")),
                "--units cannot apply", Psd.call(train(table, model, "--from", "mnist")),
                "replace an input", Psd.call(train(table, table)));
        for (Map<String, Psd> group : List.of(failures, wrongCalls)) {
            group.forEach((cause, call) -> {
                assertThat(call.err().lines())
                        .singleElement()
                        .asString()
                        .startsWith("psd: ")
                        .contains(cause);
                assertThat(call.status()).as(cause).isEqualTo(failures.containsKey(cause) ? 1 : 2);
            });
        }
        assertThat(folder.toFile().list()).containsExactly("windows.csv");
    }
}
