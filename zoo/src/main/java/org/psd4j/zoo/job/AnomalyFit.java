package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.spi.Draws;
import org.psd4j.spi.Whitening;
import org.psd4j.zoo.data.Samples;

/**
 * Fits an anomaly network's whitening and dictionary. With one active unit the dictionary is its own exact predictor,
 * so equation 4 is ‖u − zb‖² alone, and training can alternate between exact codes and exact atoms.
 * Gradient steps do badly here: the atoms are nearly parallel, and a few come to win every sample.
 */
final class AnomalyFit {
    private static final int MOST_SAMPLES_TO_WHITEN = 50_000;
    private static final int ROWS_PER_BATCH = 1024;
    private static final double EIGENVALUE_FLOOR = 0.1;
    /** The appended constant, in typical lengths of a sample. It makes an atom a place and not only a direction. */
    private static final double CONSTANT = 3;

    private AnomalyFit() {}

    /** Sets the network's parameters from normalised samples of [width]. */
    static void fit(MultiLayerNetwork network, Samples input, int epochs, long seed) {
        int[] order = Draws.permutation(input.size(), Draws.at(seed, 1));
        Layer linear = network.getLayer(0);
        double length = whiten(
                linear,
                input.select(Arrays.stream(order)
                        .limit(MOST_SAMPLES_TO_WHITEN)
                        .sorted()
                        .toArray()));
        Layer coding = network.getLayer(1);
        INDArray dictionary = coding.getParam("dictionary");
        int[] starts = IntStream.range(0, dictionary.columns())
                .map(unit -> order[unit % order.length])
                .toArray();
        dictionary.assign(unitColumns(apply(linear, input.read(starts))));
        for (int epoch = 0; epoch < epochs; epoch++) {
            dictionary.assign(improved(dictionary, linear, input));
        }
        coding.getParam("W").assign(dictionary);
        coding.getParam("b").assign(0);
        coding.getParam("gain").assign(1);
        coding.getParam("pretrainedGain").assign(1);
        coding.getParam("scale").assign(length * Math.sqrt((1 + CONSTANT * CONSTANT) / dictionary.rows()));
    }

    /** Returns the root mean square length of the whitened samples. */
    private static double whiten(Layer linear, Samples samples) {
        int width = samples.shape()[0];
        Whitening whitening = new Whitening(width);
        samples.forEachBatch((batch, from) -> whitening.add(batch));
        INDArray matrix =
                Nd4j.hstack(whitening.roots(EIGENVALUE_FLOOR).inverse(), Nd4j.zeros(DataType.DOUBLE, width, 1));
        INDArray shift = Nd4j.createFromArray(new double[][] {whitening.mean()})
                .mmul(matrix)
                .negi();
        INDArray bias = linear.getParam("b");
        linear.getParam("W").assign(matrix);
        bias.assign(shift.reshape(bias.shape()));
        double[] energy = {0};
        samples.forEachBatch((batch, from) ->
                energy[0] += Math.pow(apply(linear, batch).norm2Number().doubleValue(), 2));
        double length = Math.sqrt(energy[0] / samples.size());
        bias.putScalar(width, CONSTANT * length);
        return length;
    }

    /**
     * Moves each atom to the direction of Σ z·u over the samples that chose it. The mean sample counts once for every
     * atom, so that one with few samples takes on less of their noise.
     */
    private static INDArray improved(INDArray dictionary, Layer linear, Samples input) {
        int constant = dictionary.rows() - 1;
        double[][] sums = new double[dictionary.columns()][dictionary.rows()];
        for (double[] sum : sums) {
            sum[constant] = Math.pow(linear.getParam("b").getDouble(constant), 2);
        }
        for (DataSetIterator batches = input.iterator(ROWS_PER_BATCH); batches.hasNext(); ) {
            INDArray white = apply(linear, batches.next().getFeatures());
            INDArray responses = white.mmul(dictionary);
            int[] chosen = responses.argMax(1).toIntVector();
            double[] codes = responses.max(1).toDoubleVector();
            double[][] rows = white.toDoubleMatrix();
            for (int row = 0; row < rows.length; row++) {
                for (int i = 0; i < rows[row].length; i++) {
                    sums[chosen[row]][i] += Math.max(0, codes[row]) * rows[row][i];
                }
            }
        }
        return unitColumns(Nd4j.createFromArray(sums));
    }

    private static INDArray apply(Layer linear, INDArray batch) {
        return batch.mmul(linear.getParam("W")).addiRowVector(linear.getParam("b"));
    }

    private static INDArray unitColumns(INDArray rows) {
        return rows.divColumnVector(rows.norm2(1)).transpose();
    }
}
