package org.psd4j.model;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.preprocessor.DataNormalization;
import org.nd4j.linalg.dataset.api.preprocessor.Normalizer;
import org.nd4j.linalg.dataset.api.preprocessor.serializer.NormalizerSerializer;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.io.Archive;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.spi.Draws;

/** Turns DL4J's normalisers into a {@link Preprocessing}. */
final class Dl4jNormalizers {
    private Dl4jNormalizers() {}

    /** Returns the preprocessing for the normaliser that {@code ModelSerializer} put in a file, if it put one. */
    static Preprocessing read(Archive archive, int[] shape) throws IOException {
        if (!archive.has(ModelSerializer.NORMALIZER_BIN)) {
            return Preprocessing.none(shape);
        }
        Normalizer<?> normalizer;
        try (InputStream in = archive.open(ModelSerializer.NORMALIZER_BIN)) {
            normalizer = NormalizerSerializer.getDefault().restore(in);
        } catch (Exception e) { // DL4J declares no narrower type
            throw new IOException(archive.source() + " has a normaliser that DL4J cannot read.", e);
        }
        if (!(normalizer instanceof DataNormalization single)) {
            throw new IOException(archive.source() + " has a normaliser for several inputs, but a model takes one.");
        }
        return convert(single, shape);
    }

    /** Each of DL4J's normalisers shifts and scales every value, so its results for 0 and 1 say all that it does. */
    static Preprocessing convert(DataNormalization normalizer, int[] shape) {
        Input input = Preprocessing.none(shape).input();
        long[] batch = LongStream.concat(LongStream.of(1), Arrays.stream(shape).asLongStream())
                .toArray();
        double[] atZero = apply(normalizer, Nd4j.zeros(DataType.DOUBLE, batch));
        double[] atOne = apply(normalizer, Nd4j.ones(DataType.DOUBLE, batch));
        double[] deviation = Vectors.generate(
                input.features(), feature -> 1 / (atOne[feature * input.steps()] - atZero[feature * input.steps()]));
        double[] mean =
                Vectors.generate(deviation.length, feature -> -atZero[feature * input.steps()] * deviation[feature]);
        Preprocessing converted = Preprocessing.byColumn(mean, deviation, shape);

        INDArray probe = Nd4j.createFromArray(
                        Draws.at(0).doubles(input.values(), -300, 300).toArray())
                .reshape(batch);
        double[] found = Preprocessing.doubles(converted.apply(probe));
        double[] expected = apply(normalizer, probe.dup());
        if (!IntStream.range(0, found.length)
                .allMatch(at -> Math.abs(found[at] - expected[at]) <= 1e-4 * (1 + Math.abs(expected[at])))) {
            throw new IllegalArgumentException(normalizer.getClass().getSimpleName()
                    + " does more than shift and scale each feature, so a model cannot hold it.");
        }
        return converted;
    }

    private static double[] apply(DataNormalization normalizer, INDArray batch) {
        try {
            normalizer.transform(batch);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "%s has not been fitted, or does not take a batch of %s."
                            .formatted(normalizer.getClass().getSimpleName(), Arrays.toString(batch.shape())),
                    e);
        }
        return Preprocessing.doubles(batch);
    }
}
