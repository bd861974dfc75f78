package org.psd4j.zoo.data;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Input;

/**
 * Makes samples of the numbers in a file, and refuses or fills in the missing ones: NaN, and the input's markers.
 *
 * @param name the user's name for the data
 * @param lengths the steps of each series, or null if every sample has the full shape
 */
record StoredValues(
        String name,
        SharedFile file,
        Source source,
        DataType precision,
        int @Nullable [] lengths,
        Input input,
        Annotations annotations) {

    /** Hands over the given samples' values, channel after channel and without padding. */
    interface Source {
        void forEach(int[] rows, RowConsumer consumer) throws IOException;
    }

    /** Takes a sample's place among those asked for, and its values in an array that may be reused. */
    interface RowConsumer {
        void accept(int index, double[] values) throws IOException;
    }

    /** Returns samples that own the file. If that fails, the file is closed. */
    Samples samples(Request request) throws IOException {
        try {
            double[] fill = request.missing() == Missing.REFUSE ? null : fillValues(request);
            int[] own = lengths != null && Arrays.stream(lengths).anyMatch(n -> n < input.steps()) ? lengths : null;
            Storage storage = new Storage(
                    (rows, as, gaps) -> read(rows, as, fill, gaps, request.allowsHuge()),
                    precision,
                    fill,
                    own == null ? null : row -> own[row],
                    file::close);
            return new Samples(input, storage, annotations);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private double[] fillValues(Request request) throws IOException {
        double[] means = request.trained() == null ? means() : request.trainedMeans();
        if (means == null) {
            throw new IOException(("The missing values of %s cannot be filled in, because the training data's means"
                            + " were not recorded. Train with `missing(Missing.MEAN)`.")
                    .formatted(name));
        }
        return means;
    }

    private double[] means() throws IOException {
        double[] markers = input.reading().numericMarkers();
        double[] sums = new double[input.features()];
        long[] counts = new long[sums.length];
        source.forEach(IntStream.range(0, annotations.size()).toArray(), (row, values) -> {
            int steps = values.length / sums.length;
            for (int at = 0; at < values.length; at++) {
                if (Float.isFinite((float) values[at]) && !isAmong(markers, values[at])) {
                    sums[at / steps] += values[at];
                    counts[at / steps]++;
                }
            }
        });
        for (int feature = 0; feature < sums.length; feature++) {
            if (counts[feature] == 0) {
                throw new IOException(annotations.place().apply(0, feature * input.steps())
                        + ": this value and all others of its column are missing, so it has no mean. Leave it out.");
            }
            sums[feature] /= (double) counts[feature];
        }
        return sums;
    }

    private INDArray read(int[] rows, DataType as, double @Nullable [] fill, boolean gaps, boolean huge) {
        double[] markers = input.reading().numericMarkers();
        int steps = lengths == null || rows.length == 0 ? input.steps() : lengths[rows[0]];
        int width = input.features() * steps;
        int total = Math.multiplyExact(rows.length, width);
        boolean precise = as == DataType.DOUBLE;
        double largest = precise ? Double.MAX_VALUE : Float.MAX_VALUE;
        double[] doubles = new double[precise ? total : 0];
        float[] floats = new float[precise ? 0 : total];
        try {
            source.forEach(rows, (i, values) -> {
                for (int at = 0; at < width; at++) {
                    double value = values[at];
                    boolean missing = Double.isNaN(value) || isAmong(markers, value);
                    if (missing && fill != null) {
                        value = gaps ? Double.NaN : fill[at / steps];
                    } else if (!missing && huge) {
                        value = Math.max(-largest, Math.min(largest, value));
                    } else if (missing || Float.isInfinite((float) value)) {
                        throw refusal(rows[i], at / steps * input.steps() + at % steps, value, missing);
                    }
                    if (precise) {
                        doubles[i * width + at] = value;
                    } else {
                        floats[i * width + at] = (float) value;
                    }
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        return (precise ? Nd4j.createFromArray(doubles) : Nd4j.createFromArray(floats)).reshape(rows.length, width);
    }

    /** An array of floats holds the marker -999.9 as the nearest float. */
    private boolean isAmong(double[] markers, double value) {
        for (double marker : markers) {
            if (value == (precision == DataType.DOUBLE ? marker : (double) (float) marker)) {
                return true;
            }
        }
        return false;
    }

    private IOException refusal(int row, int column, double value, boolean missing) {
        String what = missing ? "missing (%s). " + ArrayFile.FILL_ADVICE : "%s as a float.";
        return new IOException(
                annotations.place().apply(row, column) + ": the value is " + what.formatted((float) value));
    }
}
