package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.dropout.Dropout;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.FineTuneConfiguration;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.schedule.MapSchedule;
import org.nd4j.linalg.schedule.ScheduleType;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.examples.internal.Networks;
import org.psd4j.examples.internal.Split;
import org.psd4j.examples.internal.experiments.LabelDraws.Features;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;

/** The small-image architecture on MNIST: with 10 labels a class, and fine-tuned on all of them. */
public final class MnistDeep {
    private static final int EPOCHS = 4;
    private static final int BATCH = 64;
    /** Adam's steps ignore scale, and these layers' weights differ in it a hundredfold, so rates are relative. */
    private static final double RELATIVE_RATE = 0.02;

    private static final double KEPT_BY_DROPOUT = 0.6;
    /** Fine-tuning starts from an output layer fitted to this many labels a class. */
    private static final int HEAD_LABELS = 300;

    private MnistDeep() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Split all = data.mnist();
        Split mnist = new Split(
                all.train().filter(row -> row < context.size(Integer.MAX_VALUE, 300)),
                all.test().filter(row -> row < context.size(Integer.MAX_VALUE, 200)));
        MultiLayerNetwork pretrained = pretrained(context, mnist.train());
        MultiLayerNetwork random = RandomFilters.of(pretrained, context.seed());
        double error10 = fewLabels(context, pretrained, mnist);
        double unpretrainedError10 = fewLabels(context, random, mnist);
        PsdModel model = fineTuned(context, pretrained, mnist);
        model.save(context.out().resolve("mnist.zip"));
        double error = 100 - Accuracy.of(mnist.test(), model).overall();
        double unpretrainedError = 100
                - Accuracy.of(mnist.test(), fineTuned(context, random, mnist)).overall();
        report.value("error", error)
                .value("error10", error10)
                .value("unpretrainedError", unpretrainedError)
                .value("unpretrainedError10", unpretrainedError10);
        report.table("Test error, %", "Pretrained", "Not pretrained", "Published (Jarrett et al., 2009)")
                .row("10 labels a class, ridge", Report.fixed(error10, 2), Report.fixed(unpretrainedError10, 2), "")
                .row("All labels, fine-tuned", Report.fixed(error, 2), Report.fixed(unpretrainedError, 2), "0.53");
    }

    private static MultiLayerNetwork pretrained(Context context, Samples images) {
        MultiLayerNetwork network = PsdZooModel.builder(Architecture.SMALL_IMAGE)
                .units(context.size(256, 32))
                .seed(context.seed())
                .build()
                .init();
        context.pretrain(network, images.filter(row -> row < 20_000), 3);
        return network;
    }

    private static double fewLabels(Context context, MultiLayerNetwork network, Split mnist) {
        LabelDraws draws = new LabelDraws(mnist.train(), context.size(5, 1), context.seed());
        double error = draws.errors(
                        LinearClassifier.ridge(),
                        network::output,
                        10,
                        List.of(Features.of(mnist.test(), network::output)))[0];
        context.say("With 10 labels a class: %.2f%% error", error);
        return error;
    }

    private static PsdModel fineTuned(Context context, MultiLayerNetwork features, Split mnist) {
        Samples train = mnist.train();
        MultiLayerNetwork network = Split.draw(train, HEAD_LABELS, 0, context.seed())
                .fit(LinearClassifier.logistic().regularization(1e-5), features::output)
                .appendTo(features, Networks.inputType(train.shape()));
        int epochs = context.size(EPOCHS, 1);
        int steps = epochs * ((train.size() + BATCH - 1) / BATCH);
        FineTuneConfiguration adam =
                new FineTuneConfiguration.Builder().updater(new Adam()).build();
        MultiLayerNetwork tuned = new TransferLearning.Builder(network)
                .fineTuneConfiguration(adam)
                .build();
        for (Layer layer : tuned.getLayers()) {
            if (layer.numParams() > 0) {

                double rate = RELATIVE_RATE * Measures.rootMeanSquare(layer.getParam("W"));
                tuned.setLearningRate(layer.getIndex(), new MapSchedule(ScheduleType.ITERATION, decay(rate, steps)));
            }
        }
        tuned.getOutputLayer().conf().getLayer().setIDropout(new Dropout(KEPT_BY_DROPOUT));
        DataSetIterator batches = train.shuffled(BATCH, context.seed(), train.classNames());
        for (int epoch = 1; epoch <= epochs; epoch++) {
            tuned.fit(batches);
            context.say("  fine-tuning epoch %d/%d: last batch's loss %.4f", epoch, epochs, tuned.score());
        }
        return PsdModel.builder(tuned, Preprocessing.none(train.shape()))
                .classNames(train.classNames())
                .provenance(
                        "data",
                        "MNIST (LeCun, Cortes and Burges; CC BY-SA 3.0), %d training images".formatted(train.size()))
                .provenance("command", "psd reproduce mnist-deep")
                .build();
    }

    /** A learning rate that falls to zero in twenty equal stages. */
    private static Map<Integer, Double> decay(double rate, int steps) {
        Map<Integer, Double> rates = new TreeMap<>();
        IntStream.range(0, 20).forEach(stair -> rates.putIfAbsent(stair * steps / 20, rate * (1 - stair / 20.0)));
        return rates;
    }
}
