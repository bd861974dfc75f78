package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The archive's {@code bin/psd}, run as a user's shell runs it. */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
    private static final String THIS_JDK = System.getProperty("java.home");

    @TempDir
    Path folder;

    @Test
    void aJvmWithoutClassSharingPredicts() throws Exception {
        Path image = Files.writeString(folder.resolve("blank.pgm"), "P5 28 28 255\n" + "\0".repeat(784));

        Process process = launch(THIS_JDK, "-Xshare:off", "predict", "mnist", image.toString());

        assertThat(process.exitValue())
                .as(Files.readString(folder.resolve("err")))
                .isZero();
        assertThat(output()).hasSize(2).last().asString().contains("blank.pgm");
    }

    /** The first makes the JVM log a warning, and the second stops it from starting. */
    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseSerialGC -Xmx64m -Xmn128m", "-Xmx1k"})
    void theJvmsOwnMessagesStayOutOfTheResults(String options) throws Exception {
        launch(THIS_JDK, options, "--version");

        assertThat(output()).allMatch(line -> line.startsWith("psd4j "));
        assertThat(folder.resolve("err")).content().contains("heap");
    }

    @ParameterizedTest
    @ValueSource(strings = {"train", "score"})
    void javaTakesOverTheProcessSoThatSignalsReachIt(String command) throws Exception {
        Process process = launch(echoingRuntime("java.base"), "", command, "two words", "*");

        assertThat(output()).startsWith(Long.toString(process.pid())).endsWith(command, "two words", "*");
    }

    @ParameterizedTest
    @CsvSource({"java.base jdk.incubator.vector, true", "java.base java.desktop, false"})
    void theVectorApiIsAskedForOnlyWhereTheRuntimeHasIt(String modules, boolean asked) throws Exception {
        launch(echoingRuntime(modules), "", "zoo");

        assertThat(output().contains("jdk.incubator.vector")).isEqualTo(asked);
    }

    /** Makes a runtime whose {@code java} prints its process id and then its arguments, and returns its home. */
    private String echoingRuntime(String modules) throws IOException {
        Path java = Files.createDirectory(folder.resolve("bin")).resolve("java");
        Files.writeString(java, "#!/bin/sh\nprintf '%s\\n' $$ \"$@\"\n")
                .toFile()
                .setExecutable(true);
        Files.writeString(folder.resolve("release"), "MODULES=\"" + modules + "\"\n");
        return folder.toString();
    }

    private Process launch(String javaHome, String options, String... arguments) throws Exception {
        ProcessBuilder launcher = new ProcessBuilder("sh", "../psd-cli/src/dist/bin/psd")
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("err").toFile());
        launcher.command().addAll(List.of(arguments));
        launcher.environment().put("JAVA_HOME", javaHome);
        launcher.environment().put("JAVA_OPTS", options);
        launcher.environment().put("PSD_CLASSPATH", System.getProperty("java.class.path"));
        Process process = launcher.start();
        process.waitFor();
        return process;
    }

    private List<String> output() throws IOException {
        return Files.readAllLines(folder.resolve("out"));
    }
}
