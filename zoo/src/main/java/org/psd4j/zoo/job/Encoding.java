package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.DoubleBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.apache.commons.lang3.function.FailableIntConsumer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.SparseCodes;
import org.psd4j.model.Columns;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.data.Samples;

/**
 * Writes one row for each sample, in order, as {@code .npy}, {@code .csv} or SciPy's sparse {@code .npz}. A dense model
 * gives its signed codes, one for each unit, and any other the features that a classifier would see.
 */
public final class Encoding {
    private final PsdModel model;
    private Inference inference;
    private int topK = Integer.MAX_VALUE;
    private @Nullable Path reconstructions;

    public Encoding(PsdModel model) {
        this.model = model;
        inference =
                model.canReconstruct() && model.coder().active().isPresent() ? Inference.REFIT : Inference.PREDICTOR;
    }

    /** Sets how the codes are found; by default the predictor, whose values a dense top-k model then refits. */
    public Encoding inference(Inference inference) {
        this.inference = inference;
        return this;
    }

    /**
     * Keeps only each row's K largest magnitudes.
     *
     * @throws IllegalArgumentException if K is below 1
     */
    public Encoding topK(int k) {
        if (k < 1) {
            throw new IllegalArgumentException("top-k must be at least 1, but got " + k + ".");
        }
        this.topK = k;
        return this;
    }

    /**
     * Also writes the samples as those rows rebuild them, in the original units.
     *
     * @throws IllegalArgumentException if the model is not dense, or the file's extension is unknown
     */
    public Encoding reconstructions(Path file) {
        if (!model.canReconstruct()) {
            throw new IllegalArgumentException("Only a dense model can write reconstructions.");
        }
        RowWriter.formatOf(file);
        this.reconstructions = file;
        return this;
    }

    /**
     * Writes [samples, width], with each file whole or not at all.
     *
     * @return figures for what was written
     * @throws IllegalArgumentException if the file's extension is unknown
     * @throws IOException if a file cannot be written
     */
    public Result write(Samples samples, Path file) throws IOException {
        Samples data = samples.as(model.preprocessing().inputType());
        RowWriter.Format format = RowWriter.formatOf(file);
        Path rebuiltFile = reconstructions;
        Result result =
                new Result(encode(data.read(0)).units(), (int) data.read(0).length());
        AtomicFile.write(file, partial -> {
            try (RowWriter rows = format.open(partial, data, numbered(result.width), DataType.FLOAT)) {
                if (rebuiltFile == null) {
                    stream(data, rows, null, result);
                    return;
                }
                AtomicFile.write(rebuiltFile, rebuiltPartial -> {
                    try (RowWriter rebuilt = RowWriter.formatOf(rebuiltFile)
                            .open(
                                    rebuiltPartial,
                                    data,
                                    inputNames(result.sums.length),
                                    model.preprocessing().inputType())) {
                        stream(data, rows, rebuilt, result);
                        rebuilt.finish();
                    }
                });
            }
        });
        return result;
    }

    private static List<String> numbered(int width) {
        return IntStream.range(0, width).mapToObj(column -> "f" + column).toList();
    }

    /** The training table's names. In a window, "flow[-2]" is the flow two rows before the last. */
    private List<String> inputNames(int width) {
        List<String> names =
                model.columns().filter(Columns::named).map(Columns::features).orElseGet(() -> numbered(width));
        int steps = width / names.size();
        return steps == 1
                ? names
                : IntStream.range(0, width)
                        .mapToObj(at -> names.get(at / steps) + "[" + (at % steps + 1 - steps) + "]")
                        .toList();
    }

    private void stream(Samples data, RowWriter rows, @Nullable RowWriter rebuiltRows, Result result)
            throws IOException {
        data.forEachBatch((batch, from) -> {
            SparseCodes codes = encode(batch);
            result.rows += codes.rows();
            result.nonZero += codes.nonZeros();
            write(codes.rows(), row -> rows.write(from + row, codes, row));
            if (model.canReconstruct()) {
                double[][] rebuilt = doubleRowsOf(model.reconstruct(codes, batch));
                result.compare(doubleRowsOf(batch), rebuilt);
                if (rebuiltRows != null) {
                    write(rebuilt.length, row -> rebuiltRows.write(from + row, rebuilt[row]));
                }
            }
        });
        rows.finish();
    }

    private SparseCodes encode(INDArray batch) {
        return model.canReconstruct()
                ? model.sparseCodes(batch, inference, topK)
                : SparseCodes.of(model.features(batch, inference)).largest(topK);
    }

    private static void write(int rows, FailableIntConsumer<IOException> writer) {
        try {
            for (int row = 0; row < rows; row++) {
                writer.accept(row);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    private static double[][] doubleRowsOf(INDArray batch) {
        try (INDArray copy = Nd4j.createUninitializedDetached(DataType.DOUBLE, 'c', batch.shape())) {
            double[][] rows = new double[(int) batch.size(0)][(int) (batch.length() / batch.size(0))];
            DoubleBuffer values = copy.assign(batch).data().asNioDouble();
            Arrays.stream(rows).forEach(values::get);
            return rows;
        }
    }

    /** Figures for exactly what was written. */
    public static final class Result {
        private final int width;
        private final double[] sums;
        private long rows;
        private long nonZero;
        private double squares;
        private double errors;
        private double @Nullable [] origin;

        private Result(int width, int inputs) {
            this.width = width;
            this.sums = new double[inputs];
        }

        /** {@return the number of values in a row} */
        public int width() {
            return width;
        }

        /** {@return the share of values that are not zero} */
        public double density() {
            return (double) nonZero / (double) rows / width;
        }

        /** {@return the share of the samples' variance, in their own units, that a dense model's rows rebuild} */
        public OptionalDouble explainedVariance() {
            double variance =
                    squares - Arrays.stream(sums).map(sum -> sum * sum).sum() / (double) rows;
            return variance > 0 ? OptionalDouble.of(1 - errors / variance) : OptionalDouble.empty();
        }

        /** Adds to the sums. They are taken about the first sample, so that a large offset costs no precision. */
        private void compare(double[][] samples, double[][] rebuilt) {
            origin = origin == null ? samples[0] : origin;
            for (int row = 0; row < samples.length; row++) {
                for (int column = 0; column < sums.length; column++) {
                    double value = samples[row][column] - origin[column];
                    double error = samples[row][column] - rebuilt[row][column];
                    sums[column] += value;
                    squares += value * value;
                    errors += error * error;
                }
            }
        }
    }
}
