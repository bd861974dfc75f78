package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** One call of the command, in this JVM. */
record Psd(int status, String out, String err) {

    static Psd call(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(
                new PrintWriter(out),
                new PrintWriter(err),
                Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
        return new Psd(status, out.toString(), err.toString());
    }

    static Psd succeed(Object... arguments) {
        Psd result = call(arguments);
        assertThat(result.status).as(result.err).isZero();
        return result;
    }

    /** Starts the command in a JVM of its own, with its output in a file. */
    static Process start(List<String> javaFlags, Path log, Object... arguments) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(javaFlags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        Arrays.stream(arguments).map(Object::toString).forEach(command::add);
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** A table of sine waves, sorted by their frequency, which is the class. */
    static Path sensorTable(Path file, int rows) throws IOException {
        Random random = new Random(1);
        List<String> lines = new ArrayList<>(List.of("window,site,state,"
                + IntStream.range(0, 16).mapToObj(t -> "t" + t).collect(Collectors.joining(","))));
        for (int row = 0; row < rows; row++) {
            double frequency = row < rows / 2 ? 0.5 : 1.2;
            double phase = 7 * random.nextDouble();
            lines.add("w%d,north,%s,%s"
                    .formatted(
                            row,
                            row < rows / 2 ? "idle" : "=busy",
                            IntStream.range(0, 16)
                                    .mapToObj(t -> Float.toString((float)
                                            (500 + 20 * Math.sin(frequency * t + phase) + random.nextGaussian())))
                                    .collect(Collectors.joining(","))));
        }
        return Files.write(file, lines);
    }

    double number(String key) throws IOException {
        JsonNode value = new ObjectMapper().readTree(out).get(key);
        assertThat(value.isNumber()).as(key).isTrue();
        return value.asDouble();
    }
}
