package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.SparseCodes;
import org.psd4j.model.Inference;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PrincipalComponents;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.data.Samples;

/** How a dense top-k model does on samples that pretraining did not see. Variances are in the network's units. */
public final class HeldOutFit {
    private static final int LEAST_SAMPLES = 500;
    private static final int ONE_IN = 20;
    private static final int MOST_HELD_OUT = 2000;

    /** The control and the frequencies come from as many training samples as hold this many values. */
    private static final int SAMPLE_VALUES = 1 << 24;

    private final int samples;
    private final double explainedVariance;
    private final double pcaExplainedVariance;
    private final double[] frequencies;

    HeldOutFit(PsdModel model, Samples training, Samples heldOut) {
        Preprocessing preprocessing = model.preprocessing();
        UnaryOperator<INDArray> scaled = batch -> preprocessing.apply(batch).reshape(batch.size(0), -1);
        INDArray rows = heldOut.collect(scaled);
        INDArray rebuilt =
                heldOut.collect(batch -> model.coder().reconstruct(model.sparseCodes(batch, Inference.REFIT)));
        int step = (int) Math.ceil((double) training.size() * rows.columns() / SAMPLE_VALUES);
        Samples some = training.filter(row -> row % step == 0);

        double variance = Math.pow(rows.subRowVector(rows.mean(0)).norm2Number().doubleValue(), 2);
        samples = heldOut.size();
        explainedVariance = 1 - rebuilt.squaredDistance(rows) / variance;
        PrincipalComponents pca = PrincipalComponents.of(
                some.collect(scaled), model.coder().active().orElseThrow());
        pcaExplainedVariance = 1 - pca.decode(pca.encode(rows)).squaredDistance(rows) / variance;
        frequencies = frequencies(model, some);
    }

    /** Chooses the rows to hold out: none of a small set. */
    static BitSet choose(int samples, long seed) {
        BitSet chosen = new BitSet();
        if (samples >= LEAST_SAMPLES) {
            Arrays.stream(Draws.permutation(samples, Draws.at(seed, -1)))
                    .limit(Math.min(MOST_HELD_OUT, samples / ONE_IN))
                    .forEach(chosen::set);
        }
        return chosen;
    }

    private static double[] frequencies(PsdModel model, Samples samples) {
        double[] shares = new double
                [model.sparseCodes(samples.read(0), Inference.PREDICTOR).units()];
        samples.forEachBatch((batch, from) -> {
            SparseCodes codes = model.sparseCodes(batch, Inference.PREDICTOR);
            for (int row = 0; row < codes.rows(); row++) {
                Arrays.stream(codes.indices(row)).forEach(unit -> shares[unit] += 1.0 / samples.size());
            }
        });
        return shares;
    }

    /** {@return how many samples were held out: one in 20, up to 2,000} */
    public int samples() {
        return samples;
    }

    /** {@return the share of their variance that the refitted codes explain} */
    public double explainedVariance() {
        return explainedVariance;
    }

    /** {@return the share that as many principal components as active units explain} */
    public double pcaExplainedVariance() {
        return pcaExplainedVariance;
    }

    /** {@return for each unit, the share of training samples that use it} */
    public double[] frequencies() {
        return frequencies.clone();
    }
}
