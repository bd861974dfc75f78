package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/** The defaults of {@code psd train} on small colour images, with few labels and with all. */
public final class Cifar {
    private static final int QUICK_IMAGES = 200;

    private Cifar() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Split split = data.cifar();
        Training training = new Training().seed(context.seed()).messages(context.progress());
        if (context.quick()) {
            split = new Split(thinned(split.train()), thinned(split.test()));
            training.epochs(1);
        }
        long start = System.nanoTime();
        PsdModel model = training.run(split.train()).model();
        double seconds = (System.nanoTime() - start) / 1e9;
        int few = context.size(20, 2);
        double[] learnt = accuracies(context, split, few, model);
        double[] random = accuracies(context, split, few, RandomFilters.of(model, context.seed()));
        report.value("trainingSeconds", seconds)
                .value("fewLabelAccuracy", learnt[0])
                .value("accuracy", learnt[1])
                .value("fewLabelRandomFilterAccuracy", random[0])
                .value("randomFilterAccuracy", random[1])
                .table("Test accuracy, %", few + " labels a class", "All labels")
                .row("psd4j", learnt[0], learnt[1])
                .row("Random filters", random[0], random[1]);
        report.text("Training with all labels took %.0f s, with its cross-validation and controls.", seconds);
    }

    private static Samples thinned(Samples images) {
        int step = Math.max(1, images.size() / QUICK_IMAGES);
        return images.filter(row -> row % step == 0);
    }

    /** With a few labels a class, as the mean of several draws, and then with all. */
    private static double[] accuracies(Context context, Split split, int few, PsdModel model) {
        UnaryOperator<INDArray> same = UnaryOperator.identity();
        Split features =
                new Split(split.train().cached(model::features), split.test().cached(model::features));
        LinearClassifier classifier = LinearClassifier.logistic();
        double error = new LabelDraws(features.train(), context.size(5, 1), context.seed())
                .errors(classifier, same, few, List.of(LabelDraws.Features.of(features.test(), same)))[0];
        return new double[] {100 - error, features.accuracy(classifier, same).overall()};
    }
}
