package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Networks;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/** The Caltech-101 protocol: 30 training and up to 50 test images a class, scored as the mean over classes. */
final class Caltech {
    private final Context context;
    private final Samples images;

    /** Decodes every image once. */
    Caltech(Context context, Datasets data, ImagePipeline pipeline) throws IOException {
        this(context, decoded(context, listed(context, data, pipeline)));
    }

    private Caltech(Context context, Samples images) {
        this.context = context;
        this.images = images;
    }

    /** Decodes an image whenever it is read, and so holds none in memory. */
    static Caltech streamed(Context context, Datasets data, ImagePipeline pipeline) throws IOException {
        return new Caltech(context, listed(context, data, pipeline));
    }

    /** A quick run takes 12 images of each of 8 classes. */
    private static Samples listed(Context context, Datasets data, ImagePipeline pipeline) throws IOException {
        Samples all = data.caltech().samples(pipeline);
        List<String> classes = all.classNames().stream().limit(8).toList();
        return context.quick()
                ? Split.draw(all.filter(row -> classes.contains(all.label(row))), 12, 0, 0)
                        .train()
                : all;
    }

    private static Samples decoded(Context context, Samples images) {
        context.say("Reading %d images", images.size());
        return images.cached(UnaryOperator.identity());
    }

    Samples images() {
        return images;
    }

    int splits() {
        return context.size(5, 1);
    }

    Split split(int index) {
        return Split.draw(images, context.size(30, 6), 50, context.seed() * 1000 + index);
    }

    /** Builds a network, and pretrains it on the split's training images alone. */
    MultiLayerNetwork pretrained(Split split, List<? extends Layer> layers, int epochs) {
        MultiLayerNetwork network = context.network(split.train().shape(), layers.toArray(Layer[]::new));
        context.pretrain(network, split.train(), epochs);
        return network;
    }

    double accuracy(String what, Split split, LinearClassifier classifier, UnaryOperator<INDArray> features) {
        double accuracy = split.accuracy(classifier, features).meanOverClasses();
        context.say("%s: %.1f%%", what, accuracy);
        return accuracy;
    }

    /** Accuracies on each split, of pretrained networks and of the same with random filters. */
    record Comparison(double[] learned, double[] random) {
        void report(Report report) {
            report.value("meanClassAccuracy", mean(learned)).value("randomFilterMeanClassAccuracy", mean(random));
        }
    }

    /** The control runs on the first {@code controls} splits. */
    Comparison compare(LinearClassifier classifier, int controls, Function<Split, Model> pretrain) {
        Comparison result = new Comparison(new double[splits()], new double[controls]);
        for (int index = 0; index < splits(); index++) {
            Split split = split(index);
            Model network = pretrain.apply(split);
            UnaryOperator<INDArray> features = batch -> Networks.output(network, batch);
            result.learned()[index] = accuracy("Split " + (index + 1), split, classifier, features);
            if (index < controls) {
                Model control = Networks.withRandomFilters(network, context.seed() + index);
                result.random()[index] =
                        accuracy("With random filters", split, classifier, batch -> Networks.output(control, batch));
            }
        }
        return result;
    }

    /** The mean and, if there are several values, their standard deviation. */
    static String spread(double[] values) {
        double mean = mean(values);
        double variance = Arrays.stream(values)
                        .map(value -> (value - mean) * (value - mean))
                        .sum()
                / (values.length - 1);
        return Report.fixed(mean, 1) + (values.length > 1 ? " +/- " + Report.fixed(Math.sqrt(variance), 1) : "");
    }

    private static double mean(double[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }
}
