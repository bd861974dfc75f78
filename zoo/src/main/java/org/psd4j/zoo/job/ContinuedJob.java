package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.deeplearning4j.nn.api.Model;
import org.psd4j.PretrainResult;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.Scaling;
import org.psd4j.zoo.internal.NetworkLayers;

/** Pretrains another model's features further, on new samples. */
final class ContinuedJob implements Job {

    private final Choices choices;
    private final PsdModel earlier;
    private final Samples all;
    private final Model layers;
    private final PretrainingDefaults defaults;

    ContinuedJob(Choices choices, Samples data, PsdModel earlier) {
        this.choices = choices;
        this.earlier = earlier;
        all = choices.withUnlabelled(data);
        layers = NetworkLayers.withoutClassifier(RawBypass.removedFrom(earlier));
        boolean dense = NetworkLayers.layersOf(layers).get(0).conf().getLayer() instanceof PsdLayer;
        Architecture kind = dense
                ? Architecture.DENSE
                : data.input().hasTime() ? Architecture.SIGNAL : Architecture.suiting(data.shape());
        defaults = PretrainingDefaults.of(kind, data, all, choices.batchSize, earlier.frontEnd(), false);
    }

    @Override
    public void check() {
        defaults.pretrainer(choices, all.size()).build();
    }

    @Override
    public TrainingResult fit(Warnings warned) {
        PsdPretrainer pretrainer =
                defaults.pretrainer(choices, all.size()).listener(warned).build();
        choices.say("%d samples of %s: going on from the model's features", all.size(), Arrays.toString(all.shape()));
        if (!earlier.classNames().isEmpty() && all.classNames().isEmpty()) {
            warned.onWarning("The model's classifier is dropped,"
                    + " since its features change and these samples have no labels. Fit one with `from(...)`.");
        }
        Preprocessing preprocessing = Scaling.keep(earlier.preprocessing(), all, warned::onWarning);
        Samples input = Job.normalised(all, preprocessing);
        PretrainResult result =
                pretrainer.pretrain(layers, input.shuffled(defaults.perRead(), choices.seed, List.of()));
        result.warnings().forEach(warned::onWarning);

        PsdModel.Builder builder = PsdModel.builder(layers, preprocessing)
                .input(all.input())
                .provenance("samples", Integer.toString(all.size()));
        choices.recordIn(builder, "earlier.", earlier);
        PsdModel features = builder.build();
        PsdModel model = features.canReconstruct()
                ? builder.usualRange(RowScore.range(features, all)).build()
                : features;
        return new TrainingResult(
                model,
                Optional.of(result),
                Optional.empty(),
                Optional.empty(),
                warned.all(),
                FeatureJob.report(result));
    }
}
