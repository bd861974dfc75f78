package org.psd4j.model;

import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.QRDecomposition;
import org.apache.commons.math3.linear.RealMatrix;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.SpectrogramLayer;
import org.psd4j.internal.anomaly.NearestAtom;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.Wrappers;

/** Reads an anomaly model's two layers: a linear one that whitens and appends a constant, and a dictionary.
 * A spectrogram, and its mean over time, may come before them.
 */
final class AnomalyNetwork {
    private final NearestAtom nearestAtom;
    private final double[] offset;
    private final double[][] map;
    /** Made on first use: only reconstructions need it, and its time grows with the cube of the width. */
    private double @Nullable [][] inverse;

    AnomalyNetwork(Network network, PsdCoder coder, int channels) {
        Layer whitening = whitening(network);
        map = whitening.getParam("W").toDoubleMatrix();
        offset = whitening.getParam("b").toDoubleVector();
        nearestAtom = new NearestAtom(map, offset, coder.dictionary().toDoubleMatrix(), channels);
    }

    static void require(Network network) {
        if (!(network.layers().size() == (frontEnd(network).isPresent() ? 4 : 2)
                && whitening(network).conf().getLayer() instanceof DenseLayer first
                && first.getActivationFn() instanceof ActivationIdentity
                && first.hasBias()
                && first.getNOut() == first.getNIn() + 1
                && network.layers().get(network.layers().size() - 1).conf().getLayer() instanceof PsdLayer)) {
            throw new IllegalArgumentException(
                    "Alarms need a linear DenseLayer with one more output than inputs, and then a PsdLayer.");
        }
    }

    static Optional<SpectrogramLayer> frontEnd(Network network) {
        return Wrappers.innermost(network.layers().get(0)).conf().getLayer() instanceof SpectrogramLayer first
                ? Optional.of(first)
                : Optional.empty();
    }

    static Layer whitening(Network network) {
        return network.layers().get(network.layers().size() - 2);
    }

    NearestAtom nearestAtom() {
        return nearestAtom;
    }

    /** Takes [samples, inputs + 1] from the dictionary's space back to [samples, inputs]. */
    INDArray unwhiten(INDArray rebuilt) {
        double[][] unwhitening = inverse();
        double[][] rows = rebuilt.toDoubleMatrix();
        Arrays.setAll(rows, row -> {
            double[] sample = new double[unwhitening.length];
            for (int i = 0; i < sample.length; i++) {
                Vectors.addScaled(sample, rows[row][i] - offset[i], unwhitening[i]);
            }
            return sample;
        });
        return Nd4j.createFromArray(rows).castTo(DataType.FLOAT);
    }

    private synchronized double[][] inverse() {
        if (inverse == null) {
            RealMatrix square = MatrixUtils.createRealMatrix(map).getSubMatrix(0, map.length - 1, 0, map.length - 1);
            inverse = new QRDecomposition(square).getSolver().getInverse().getData();
        }
        return inverse;
    }
}
