package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.psd4j.examples.BundledData;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;

class SnippetsTest {
    private static final Path ROOT = Path.of("..");
    private static final Path README = ROOT.resolve("README.md");

    static List<Snippet> snippets() throws IOException {
        List<Snippet> snippets = new ArrayList<>();
        try (Stream<Path> files = Stream.concat(Files.list(ROOT), Files.walk(ROOT.resolve("docs")))) {
            for (Path page : files.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList()) {
                snippets.addAll(Snippet.of(page));
            }
        }
        return snippets;
    }

    @ParameterizedTest
    @MethodSource("snippets")
    void everyJavaBlockCompilesWithItsOwnImports(Snippet snippet, @TempDir Path folder) throws IOException {
        assertThat(snippet.compile(folder, "null")).isEmpty();
    }

    @Test
    void aBlockThatLacksAnImportIsCaught(@TempDir Path folder) throws IOException {
        assertThat(new Snippet("page.md:3", "PsdPretrainer.builder();").compile(folder, "null"))
                .contains("page.md:3", "PsdPretrainer");
    }

    @Test
    void theReadmesFirstExampleRunsAndLearns(@TempDir Path folder) throws Exception {
        assertThat(Snippet.of(README).get(0).compile(folder, "net")).isEmpty();

        Samples train = BundledData.fashionTrain().filter(row -> row < 1500).map(pixels -> pixels.div(255));
        List<String> classes = train.classNames();
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            MultiLayerNetwork net = (MultiLayerNetwork) loader.loadClass("Example")
                    .getMethod("run", DataSetIterator.class, DataSetIterator.class)
                    .invoke(null, train.iterator(64), train.shuffled(16, 1, classes));
            assertThat(Accuracy.of(BundledData.fashionTest(), classes, pixels -> net.predict(pixels.div(255)))
                            .overall())
                    .isGreaterThan(60);
        }
    }
}
