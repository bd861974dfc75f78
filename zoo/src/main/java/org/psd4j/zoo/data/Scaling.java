package org.psd4j.zoo.data;

import java.util.function.Consumer;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.model.Input;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;

/**
 * Makes the {@link Preprocessing} of a model that is to be trained on samples. It keeps their precision where floats
 * would lose it, remembers how their missing values were filled in, and names by file, row and column any value that
 * dominates the scale.
 */
public final class Scaling {
    private Scaling() {}

    /**
     * Measures what a normalisation needs.
     *
     * @return a preprocessing to give {@code samples.as(preprocessing.inputType())}
     * @throws IllegalArgumentException if a value is so far out that it leaves the rest all but equal
     */
    public static Preprocessing fit(Normalization normalization, Samples samples, Consumer<String> warnings) {
        DataType precision = samples.storage().precision();
        if (!hasStatistics(normalization)) {
            check(normalization, DataType.FLOAT, samples, warnings);
            return remembering(samples, measure(normalization, samples, warnings));
        }
        Preprocessing fitted =
                measure(normalization, precision == DataType.DOUBLE ? samples.as(precision) : samples, warnings);
        if (precision == DataType.DOUBLE && fitted.inputType() == DataType.FLOAT) {
            // The model will be given floats, so its statistics are those of floats.
            fitted = measure(normalization, samples.as(DataType.FLOAT), warning -> {});
        }
        return remembering(samples, fitted);
    }

    /**
     * Checks new training samples for a model whose features are kept.
     *
     * @return the model's preprocessing, which fills in missing values if these samples do
     * @throws IllegalArgumentException if a value is so far out that it leaves the rest all but equal
     */
    public static Preprocessing keep(Preprocessing trained, Samples samples, Consumer<String> warnings) {
        check(trained.normalization(), trained.inputType(), samples, warnings);
        return remembering(samples, trained);
    }

    /** Measures the samples only for the messages. Bytes can neither dominate nor lose precision. */
    private static void check(Normalization normalization, DataType input, Samples samples, Consumer<String> warnings) {
        DataType precision = samples.storage().precision();
        if (precision == DataType.UINT8) {
            return;
        }
        Normalization measured = hasStatistics(normalization) ? normalization : Normalization.CENTER;
        if (measure(measured, samples.as(precision), warnings).inputType() == DataType.DOUBLE
                && input == DataType.FLOAT) {
            warnings.accept("Some values differ too little, beside their size, for floats to tell them apart."
                    + " Subtract their offset, or train a new model that normalises by column.");
        }
    }

    private static boolean hasStatistics(Normalization normalization) {
        return normalization != Normalization.NONE && normalization != Normalization.SAMPLE;
    }

    private static Preprocessing measure(Normalization normalization, Samples samples, Consumer<String> warnings) {
        return Preprocessing.fit(
                normalization,
                samples.input(),
                samples.iterator(Batches.sizeFor(samples.input().values())),
                samples.annotations().place(),
                warnings);
    }

    private static Preprocessing remembering(Samples samples, Preprocessing preprocessing) {
        double[] fill = samples.storage().fill();
        Preprocessing cut =
                samples.input() instanceof Input.Windows windows ? preprocessing.withHop(windows.hop()) : preprocessing;
        return fill == null ? cut : cut.withFillValues(fill);
    }
}
