package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.options.Encoder;
import org.psd4j.zoo.data.Samples;

/** Table 1's standardised 9×9 patches, and the layers of 64 units that are trained on them. */
record NaturalPatches(Context context, Samples train, INDArray validation, INDArray test) {
    static final int EPOCHS = 4;

    private static final int SIDE = 9;
    private static final double GREATEST_DENSITY = 0.295;

    static NaturalPatches draw(Context context, Datasets data) throws IOException {
        int size = context.size(100_000, 3000);
        Samples patches = Samples.of(data.standardPatches("train", SIDE, size + size / 10, context.seed()));
        return new NaturalPatches(
                context,
                patches.filter(row -> row >= patches.size() / 11),
                patches.filter(row -> row < patches.size() / 11).readAll(),
                data.standardPatches("test", SIDE, size / 5, context.seed()));
    }

    MultiLayerNetwork network(double lambda, UnaryOperator<PsdLayer.Builder> predictor) {
        return context.network(
                new int[] {SIDE * SIDE},
                predictor.apply(new PsdLayer.Builder().nOut(64).lambda(lambda)).build());
    }

    /**
     * The paper gives no λ, and SNR rises as λ falls, so this trains at each in turn until the validation codes are
     * sparse enough: the exact ones, and also those of a predictor that has zeros to count.
     */
    PsdCoder sparseEnough(double[] lambdas, UnaryOperator<PsdLayer.Builder> predictor) {
        for (int candidate = context.size(0, lambdas.length - 1); ; candidate++) {
            context.say("Training at lambda = %s", lambdas[candidate]);
            MultiLayerNetwork network = network(lambdas[candidate], predictor);
            context.pretrain(network, train, EPOCHS);
            PsdCoder coder = PsdCoder.of(network, 0);
            boolean hasZeros = ((PsdLayer) network.getLayer(0).conf().getLayer()).getEncoder() == Encoder.THRESHOLD;
            double density = Math.max(
                    Measures.density(coder.exactCodes(validation)),
                    hasZeros ? Measures.density(coder.predictCodes(validation)) : 0);
            if (candidate == lambdas.length - 1 || density <= GREATEST_DENSITY) {
                return coder;
            }
        }
    }
}
