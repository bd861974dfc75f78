package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.model.PrincipalComponents;
import org.psd4j.zoo.data.Samples;

/** Figure 2a: 256 basis functions of 12×12, learnt from the Berkeley images. */
public final class Bases {
    private static final int SIDE = 12;

    private Bases() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        int units = context.size(256, 64);
        INDArray raw = data.berkeleyPatches("train", SIDE, context.size(100_000, 2000), context.seed());
        // Unwhitened, the strong low frequencies take over, and the atoms fill their patches like gratings.
        UnaryOperator<INDArray> whiten = whitening(raw);
        MultiLayerNetwork network = context.network(
                new int[] {SIDE * SIDE},
                new PsdLayer.Builder().nOut(units).density(0.15).build());
        context.pretrain(network, Samples.of(whiten.apply(raw)), 5);

        PsdCoder coder = PsdCoder.of(network, 0);
        INDArray codes = coder.optimalCodes(
                whiten.apply(data.berkeleyPatches("test", SIDE, context.size(20_000, 1000), context.seed())));
        long dead = Arrays.stream(codes.norm1(0).toDoubleVector())
                .filter(use -> use == 0)
                .count();
        report.value("deadUnits", dead).value("density", Measures.density(codes));
        report.table("", "Bases", "Dead units", "Optimal codes non-zero, %")
                .row("Paper", "256 of 12x12, localised and oriented", "", "")
                .row("psd4j", units + " of 12x12", dead, 100 * Measures.density(codes));
        report.text("Picture: %s", context.drawAtoms(coder, "bases.png"));
    }

    /** Adds the median variance to each component's, so that the weakest, which are mostly noise, are not magnified. */
    private static UnaryOperator<INDArray> whitening(INDArray patches) {
        PrincipalComponents pca = PrincipalComponents.of(patches, patches.columns());
        INDArray variances = Nd4j.createFromArray(pca.variances()).castTo(patches.dataType());
        INDArray deviations = Transforms.sqrt(variances.add(variances.medianNumber()));
        INDArray mean = patches.mean(0);
        return rows -> pca.decode(pca.encode(rows).diviRowVector(deviations)).subiRowVector(mean);
    }
}
