package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdLayer;
import org.psd4j.examples.BundledData;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Networks;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.FineTuner;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;

/** {@link FineTuner} on the README's network and on a dense one, with 10 labels a class and 5 more to stop early. */
final class FineTuningGain {
    private static final int EPOCHS = 100;

    private FineTuningGain() {}

    static void run(Context context, Split mnist, Report report) throws IOException {
        Report.Table table =
                report.table("Test accuracy, %", "FineTuner", "Frozen", "Pretrained, then fit", "Not pretrained");
        Split pixels = new Split(
                mnist.train().cached(images -> images.div(255)), mnist.test().cached(images -> images.div(255)));
        measure(
                context,
                "mnist",
                pixels,
                2,
                report,
                table,
                () -> new ConvPsdLayer.Builder(5, 5)
                        .nOut(32)
                        .removePatchMean(true)
                        .rectifier(Rectifier.ABS)
                        .pooling(Pooling.average(6).stride(3))
                        .build());

        Samples digits = BundledData.digitTable();
        // The first 1,200 rows are those that settings were chosen on.
        INDArray mean = digits.filter(row -> row < 1200).readAll().mean(0);
        Samples centred = digits.cached(rows -> rows.subRowVector(mean).divi(16));
        measure(
                context,
                "digits",
                new Split(centred.filter(row -> row < 1200), centred.filter(row -> row >= 1200)),
                60,
                report,
                table,
                () -> new PsdLayer.Builder()
                        .nOut(128)
                        .encoder(Encoder.THRESHOLD)
                        .rounds(3)
                        .rectifier(Rectifier.SPLIT)
                        .build());
    }

    private static void measure(
            Context context,
            String name,
            Split data,
            int epochs,
            Report report,
            Report.Table table,
            Supplier<Layer> stage) {
        List<String> classes = data.train().classNames();
        Supplier<MultiLayerNetwork> untrained = () -> {
            MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                    .seed(context.seed())
                    .updater(new Adam(3e-3))
                    .list(
                            stage.get(),
                            new OutputLayer.Builder()
                                    .nOut(classes.size())
                                    .activation(Activation.SOFTMAX)
                                    .build())
                    .setInputType(Networks.inputType(data.train().shape()))
                    .build());
            network.init();
            return network;
        };
        MultiLayerNetwork pretrained = untrained.get();
        context.pretrain(pretrained, data.train(), epochs);
        int draws = context.size(5, 1);
        double[] means = new double[4];
        for (int draw = 0; draw < draws; draw++) {
            Split few = Split.draw(data.train(), 10, 5, context.seed() * draws + draw);
            List<MultiLayerNetwork> networks =
                    List.of(pretrained.clone(), pretrained.clone(), pretrained.clone(), untrained.get());
            FineTuner.defaults()
                    .fit(
                            networks.get(0),
                            few.train().shuffled(32, draw, classes),
                            few.test().shuffled(32, draw, classes));
            FineTuner.defaults().maxEpochs(0).fit(networks.get(1), few.train().shuffled(32, draw, classes));
            networks.subList(2, 4).forEach(network -> fitPlainly(network, few, context.size(EPOCHS, 2)));
            Arrays.setAll(means, method -> means[method] + accuracy(networks.get(method), data.test()) / draws);
        }
        report.value(name + ":tunedAccuracy", means[0])
                .value(name + ":frozenAccuracy", means[1])
                .value(name + ":plainFitAccuracy", means[2])
                .value(name + ":unpretrainedAccuracy", means[3]);
        table.row(name, means[0], means[1], means[2], means[3]);
    }

    /** DL4J's own training, which keeps the last of the epochs that do best on the further labels. */
    private static void fitPlainly(MultiLayerNetwork network, Split few, int epochs) {
        DataSetIterator batches = few.train().shuffled(32, 1, few.train().classNames());
        INDArray kept = network.params().dup();
        double best = 0;
        for (int epoch = 0; epoch < epochs; epoch++) {
            network.fit(batches);
            double accuracy = accuracy(network, few.test());
            if (accuracy >= best) {
                best = accuracy;
                kept.assign(network.params());
            }
        }
        network.setParams(kept);
    }

    private static double accuracy(MultiLayerNetwork network, Samples test) {
        return Accuracy.of(
                        test,
                        test.classNames(),
                        batch -> network.output(batch).argMax(1).toIntVector())
                .overall();
    }
}
