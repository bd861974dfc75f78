package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.psd4j.PretrainResult;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Pretrained;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/** Rebuilds the zoo's two feature extractors, from Caltech-101 images without their labels. */
public final class NaturalWeights {
    private NaturalWeights() {}

    static String credit(Samples images) {
        return "Caltech-101 (Fei-Fei, Andreetto, Ranzato and Perona; CC BY 4.0), %d images, no labels"
                .formatted(images.size());
    }

    public static void run(Context context, Datasets data, Report report) throws IOException {
        // Thirty of each class: the largest classes would otherwise shape the filters.
        Samples images = Split.draw(
                        data.caltech().samples(ImagePipeline.grey().resize(143, 143)),
                        context.size(30, 1),
                        0,
                        context.seed())
                .train();
        Report.Table table = report.table("File", "Last epoch of each stage");
        for (Pretrained model : List.of(Pretrained.NATURAL_ONE_STAGE, Pretrained.NATURAL_TWO_STAGE)) {
            PsdZooModel zoo = PsdZooModel.builder(model.architecture())
                    .seed(context.seed())
                    .build();

            MultiLayerNetwork network = zoo.init();
            PretrainResult result = context.pretrain(network, images, CaltechDeep.EPOCHS);
            Path file = context.out().resolve(model + ".zip");
            PsdModel.builder(network, Preprocessing.none(images.shape()))
                    .provenance("data", credit(images))
                    .provenance("command", "psd reproduce natural-weights")
                    .build()
                    .save(file);
            result.layers().forEach(layer -> table.row(file, layer));
            report.value(model + ":stages", result.layers().size());
        }
    }
}
