package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.psd4j.examples.BundledData;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;

class ReadmeTest {

    @Test
    void theFirstJavaExampleCompilesRunsAndLearns(@TempDir Path folder) throws Exception {
        Matcher block = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../README.md")));
        assertThat(block.find()).isTrue();
        String imports = Stream.of(
                        "org.psd4j",
                        "org.psd4j.options",
                        "org.deeplearning4j.nn.conf",
                        "org.deeplearning4j.nn.conf.inputs",
                        "org.deeplearning4j.nn.conf.layers",
                        "org.deeplearning4j.nn.multilayer",
                        "org.nd4j.linalg.activations",
                        "org.nd4j.linalg.dataset.api.iterator",
                        "org.nd4j.linalg.learning.config")
                .map(name -> "import " + name + ".*;")
                .collect(Collectors.joining());
        Path source = Files.writeString(
                folder.resolve("Example.java"),
                imports
                        + "public class Example { public static Object run(DataSetIterator unlabelled,"
                        + " DataSetIterator labelled) {\n"
                        + block.group(1) + "return net; } }");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-encoding", "UTF-8", source.toString()))
                .isZero();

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
