package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.Preprocessing;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Idx;
import org.psd4j.zoo.data.ImageFolder;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/** The published datasets under one folder. Nothing is ever downloaded. */
public record Datasets(Path root) {

    Split mnist() throws IOException {
        String expected = "mnist/ with the four IDX files, such as train-images-idx3-ubyte.gz, from"
                + " http://yann.lecun.com/exdb/mnist/";
        Samples[] parts = new Samples[2];
        for (int part = 0; part < parts.length; part++) {
            String file = "mnist/" + (part == 0 ? "train" : "t10k") + "-images-idx3-ubyte";
            parts[part] = Idx.open(find(expected, file + ".gz", file));
            if (parts[part].classNames().isEmpty()) {
                throw missing(expected);
            }
        }
        return new Split(parts[0], parts[1]);
    }

    ImageFolder caltech() throws IOException {
        return ImageFolder.list(find(
                "caltech101/ (or 101_ObjectCategories/) with a folder for each class, from"
                        + " https://data.caltech.edu/records/mzrjq-6wc02",
                "caltech101",
                "101_ObjectCategories"));
    }

    /** The first two thirds of each class's files to train on, and the rest to test on. */
    Split cifar() throws IOException {
        Path folder = find(
                "cifar10/ with a folder of 600 images for each class, from https://www.cs.toronto.edu/~kriz/cifar.html",
                "cifar10");
        Samples all = ImageFolder.list(folder).samples(ImagePipeline.colour()).cached(images -> images);
        int[] classes = all.classIndices(all.classNames());
        int[] sizes = new int[all.classNames().size()];
        int[] rank = Arrays.stream(classes).map(label -> sizes[label]++).toArray();
        IntPredicate trains = row -> 3 * rank[row] < 2 * sizes[classes[row]];
        return new Split(all.filter(trains), all.filter(trains.negate()));
    }

    /** Grey patches of the Berkeley images in "train" or "test", as rows at zero mean and unit deviation. */
    INDArray standardPatches(String part, int side, int count, long seed) throws IOException {
        return Preprocessing.perSample(side * side).apply(berkeleyPatches(part, side, count, seed));
    }

    INDArray berkeleyPatches(String part, int side, int count, long seed) throws IOException {
        Path folder = find(
                "bsds300/ (or BSDS300/images/) with train/ and test/, from"
                        + " https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/bsds/",
                "bsds300/" + part,
                "BSDS300/images/" + part);
        return ImagePipeline.grey().samplePatches(ImageFolder.list(folder).files(), side, count, seed);
    }

    /** The sentence embeddings in "train" or "test". */
    Samples intents(String part) throws IOException {
        return new DataReader().open(intentsFile(part + ".npy"));
    }

    Samples labelledIntents(String part) throws IOException {
        return new DataReader()
                .labels(intentsFile(part + "-labels.csv"))
                .labelColumn("label")
                .open(intentsFile(part + ".npy"));
    }

    private Path intentsFile(String name) throws IOException {
        return find(
                "intents/" + name + ", of the questions of CLINC150 and Banking77 as embedded by"
                        + " https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2",
                "intents/" + name);
    }

    ImageFolder foreman() throws IOException {
        return ImageFolder.list(find(
                "foreman/qcif_luma/ with the video's frames as 176x144 grey images in name order, from"
                        + " https://media.xiph.org/video/derf/",
                "foreman/qcif_luma"));
    }

    /** Each outlier table's healthy rows. Its test rows are beside them. */
    List<Path> odds() throws IOException {
        return files(
                "odds/ with NAME-train.csv and NAME-test.csv for tables of the ODDS library", "odds", "-train.csv");
    }

    List<Path> skab() throws IOException {
        return files("skab/ with the labelled logs of the Skoltech Anomaly Benchmark", "skab", ".csv");
    }

    List<Path> nab() throws IOException {
        return files(
                "nab/ with NAME-train.csv and NAME-test.csv for series of the Numenta Anomaly Benchmark",
                "nab",
                "-train.csv");
    }

    static Path testFile(Path train) {
        return train.resolveSibling(String.valueOf(train.getFileName()).replace("-train.csv", "-test.csv"));
    }

    Path healthyTep() throws IOException {
        return find("tep/healthy.csv, the fault-free training run of the Tennessee Eastman process", "tep/healthy.csv");
    }

    List<Path> tep() throws IOException {
        return files("tep/test/ with the test runs of the Tennessee Eastman process", "tep/test", ".csv");
    }

    /** Returns a folder for each kind of part. */
    List<Path> defects() throws IOException {
        try (Stream<Path> parts = Files.list(
                find("defects/PART/ with good/, and test/ with good/ and a folder for each defect", "defects"))) {
            return parts.filter(Files::isDirectory).sorted().toList();
        }
    }

    private List<Path> files(String expected, String folder, String ending) throws IOException {
        try (Stream<Path> all = Files.walk(find(expected, folder), FileVisitOption.FOLLOW_LINKS)) {
            List<Path> files = all.filter(file -> file.toString().endsWith(ending))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw missing(expected);
            }
            return files;
        }
    }

    Samples har(String part) throws IOException {
        String expected = "har/ with train.npy and test.npy of [windows, channels, time], and train-labels.csv and"
                + " test-labels.csv, from the smartphone data of Reyes-Ortiz et al. (2015)";
        return new DataReader()
                .signals(true)
                .labels(find(expected, "har/" + part + "-labels.csv"))
                .open(find(expected, "har/" + part + ".npy"));
    }

    Samples clips(String folder) throws IOException {
        return new DataReader()
                .open(find(
                        folder + "/ with WAV files,"
                                + " from the Free Spoken Digit Dataset or Case Western Reserve's bearing data",
                        folder));
    }

    Samples ucr(String name, String part) throws IOException {
        String file = name + "_" + part + ".ts";
        return new DataReader()
                .open(find(
                        "ucr/" + file + ", from the UCR and UEA archives", "ucr/" + file, "ucr/" + name + "/" + file));
    }

    private Path find(String expected, String... places) throws IOException {
        return Arrays.stream(places)
                .map(root::resolve)
                .filter(Files::exists)
                .findFirst()
                .orElseThrow(() -> missing(expected));
    }

    private IOException missing(String expected) {
        return new IOException("The data is missing: " + root + " should hold " + expected);
    }
}
