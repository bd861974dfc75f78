package org.psd4j.model;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a model takes: the kind and size of one sample, and how files are read to get such samples. A model remembers
 * the input that it was trained on, and later data is read by it.
 */
public sealed interface Input {

    /**
     * Describes samples of which only the shape is known.
     *
     * @return rows for [width], series for [channels, time], and images for [channels, height, width]
     * @throws IllegalArgumentException unless the shape is one to three positive sizes
     */
    static Input of(int... shape) {
        if (shape.length < 1 || shape.length > 3 || Arrays.stream(shape).anyMatch(size -> size < 1)) {
            throw new IllegalArgumentException(
                    "A sample's shape must be [width] or that of a signal or an image, but got "
                            + Arrays.toString(shape) + ".");
        }
        return switch (shape.length) {
            case 1 -> new Rows(shape[0], Reading.PLAIN);
            case 2 -> new Series(shape[0], shape[1], Reading.PLAIN);
            default -> new Image(shape[0], shape[1], shape[2], Reading.PLAIN);
        };
    }

    /** {@return the shape of one sample} */
    int[] shape();

    /** {@return how files are read} */
    Reading reading();

    /** {@return the same kind and size of sample, read in another way} */
    Input with(Reading reading);

    /** {@return whether a sample is [channels, time]} */
    default boolean hasTime() {
        return this instanceof Series || this instanceof Windows;
    }

    /** {@return the length of a window or of the longest series, and 1 for samples without time} */
    default int steps() {
        return 1;
    }

    /** {@return the number of values in a sample} */
    default int values() {
        return Arrays.stream(shape()).reduce(1, Math::multiplyExact);
    }

    /** {@return the number of values at each step: a signal's channels, and otherwise all of a sample's values} */
    default int features() {
        return values() / steps();
    }

    /** {@return the roles of the columns, if the samples come from a table} */
    default Optional<Columns> columns() {
        return Optional.ofNullable(reading().columns());
    }

    /**
     * Vectors, such as the rows of a table or embeddings.
     *
     * @param width the values in each
     * @param reading how files are read
     */
    record Rows(int width, Reading reading) implements Input {
        @Override
        public int[] shape() {
            return new int[] {width};
        }

        @Override
        public Rows with(Reading other) {
            return new Rows(width, other);
        }
    }

    /**
     * Images of one size.
     *
     * @param channels 1 for grey, and 3 for RGB
     * @param height in pixels
     * @param width in pixels
     * @param reading how files are read
     */
    record Image(int channels, int height, int width, Reading reading) implements Input {
        @Override
        public int[] shape() {
            return new int[] {channels, height, width};
        }

        @Override
        public Image with(Reading other) {
            return new Image(channels, height, width, other);
        }
    }

    /**
     * Separate series, each of its own length.
     *
     * @param channels the values at each step
     * @param steps the length of the longest
     * @param reading how files are read
     */
    record Series(int channels, int steps, Reading reading) implements Input {
        @Override
        public int[] shape() {
            return new int[] {channels, steps};
        }

        @Override
        public Series with(Reading other) {
            return new Series(channels, steps, other);
        }
    }

    /**
     * Equally long windows, cut from a running log.
     *
     * @param channels the log's feature columns
     * @param window the rows in a window
     * @param hop the rows from the start of one window to that of the next
     * @param reading how files are read
     */
    record Windows(int channels, int window, int hop, Reading reading) implements Input {
        @Override
        public int[] shape() {
            return new int[] {channels, window};
        }

        @Override
        public int steps() {
            return window;
        }

        @Override
        public Windows with(Reading other) {
            return new Windows(channels, window, hop, other);
        }
    }

    /** What becomes of a missing value. */
    enum MissingPolicy {
        /** It is an error. */
        REFUSE,
        /** The feature's mean in training takes its place. */
        MEAN,
        /** An anomaly model takes whichever value makes the sample least unusual. */
        IGNORE
    }

    /**
     * How a file's cells become samples.
     *
     * @param columns the roles of a table's columns, with the features in the samples' order; null for other files
     * @param group the column that says which person or machine a row belongs to, or null
     * @param missing what becomes of a missing value
     * @param missingValues the numbers and texts that mark a missing value, besides the usual ones
     * @param timeFormat the pattern of a log's times, or null if it is told from the rows
     * @param sampleRate the steps a second of a recording, or 0 for other data
     */
    record Reading(
            @Nullable Columns columns,
            @Nullable String group,
            MissingPolicy missing,
            List<String> missingValues,
            @Nullable String timeFormat,
            int sampleRate) {

        /** Numbers alone, of which none may be missing. */
        public static final Reading PLAIN = new Reading(null, null, MissingPolicy.REFUSE, List.of(), null);

        private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");

        /** The reading of data that is no recording. */
        public Reading(
                @Nullable Columns columns,
                @Nullable String group,
                MissingPolicy missing,
                List<String> missingValues,
                @Nullable String timeFormat) {
            this(columns, group, missing, missingValues, timeFormat, 0);
        }

        /** Copies the markers. */
        public Reading {
            missingValues = List.copyOf(missingValues);
        }

        /** {@return those of the {@link #missingValues} that are numbers, and so can occur in an array} */
        public double[] numericMarkers() {
            return missingValues.stream()
                    .map(String::strip)
                    .filter(NUMBER.asMatchPredicate())
                    .mapToDouble(Double::parseDouble)
                    .toArray();
        }
    }
}
