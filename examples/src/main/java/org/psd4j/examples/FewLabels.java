package org.psd4j.examples;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.PairedGap;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LabelSpreading;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/** The quickstart's first task, in which pretraining pays: many unlabelled digits, and ten labels of each. */
final class FewLabels {
    private static final int TRAINING_PER_CLASS = 300;
    private static final int LABELS_PER_CLASS = 10;
    private static final int DRAWS = 10;

    private FewLabels() {}

    static void run(Context context, Report report) throws IOException {
        Split data = Split.draw(BundledData.digits(), TRAINING_PER_CLASS, Integer.MAX_VALUE, context.seed());
        Samples pool = data.train();
        Samples test = data.test();
        context.say("Pretraining on %d handwritten digits, without their labels", pool.size());
        PsdModel learnt = new Training()
                .architecture(Architecture.SMALL_IMAGE)
                .epochs(1)
                .seed(context.seed())
                .run(pool.withLabels(Collections.nCopies(pool.size(), "")))
                .model();

        context.say(
                "Fitting a classifier to %d labels a class, %d times, beside the controls", LABELS_PER_CLASS, DRAWS);
        List<String> classes = pool.classNames();
        int[] truth = test.classIndices(classes);
        INDArray testFeatures = test.collect(learnt::features);
        INDArray testPixels = test.collect(UnaryOperator.identity());
        PairedGap gap = new PairedGap(truth);

        double[] accuracies = new double[3];
        for (int draw = 1; draw <= DRAWS; draw++) {
            long seed = context.seed() * DRAWS + draw;
            Split few = Split.draw(pool, LABELS_PER_CLASS, 0, seed);
            PsdModel random = RandomFilters.of(learnt, seed);
            int[][] predicted;
            try (INDArray randomFeatures = test.collect(random::features)) {
                predicted = new int[][] {
                    few.fit(LinearClassifier.logistic(), learnt::features).predict(testFeatures),
                    few.fit(LinearClassifier.logistic(), random::features).predict(randomFeatures),
                    few.fit(LinearClassifier.logistic(), UnaryOperator.identity())
                            .predict(testPixels)
                };
            }
            gap.add(predicted[0], predicted[1]);
            for (int method = 0; method < accuracies.length; method++) {
                accuracies[method] +=
                        Accuracy.of(truth, predicted[method], classes.size()).overall() / DRAWS;
            }
        }
        context.say("Suggesting as many samples to label, and spreading their labels");
        double spread = Accuracy.of(truth, suggestedAndSpread(pool, learnt).predict(testFeatures), classes.size())
                .overall();

        report.value("fewLabelAccuracy", accuracies[0])
                .value("fewLabelRandomFilterAccuracy", accuracies[1])
                .value("fewLabelRawPixelAccuracy", accuracies[2])
                .value("fewLabelStandardError", gap.standardError())
                .value("suggestedLabelAccuracy", spread)
                .table("Digits, with " + LABELS_PER_CLASS + " labels a class", "Accuracy on 2,000 unseen images, %")
                .row("PSD features, with as many labels suggested and spread", spread)
                .row("PSD features", accuracies[0])
                .row("The same network with random filters", accuracies[1])
                .row("Raw pixels", accuracies[2]);
        report.text(
                "Pretraining gains %.1f points, with a standard error of %.1f, over %d draws of labels and filters.",
                gap.mean(), gap.standardError(), DRAWS);
    }

    private static LinearClassifier.Fit suggestedAndSpread(Samples pool, PsdModel learnt) {
        INDArray features = pool.collect(learnt::features);
        int[] truth = pool.classIndices(pool.classNames());
        int[] labels = new int[truth.length];
        Arrays.fill(labels, LabelSpreading.UNLABELLED);
        for (int row : LabelSpreading.over(features, labels)
                .suggest(LABELS_PER_CLASS * pool.classNames().size())) {
            labels[row] = truth[row];
        }
        return LabelSpreading.over(features, labels).fit(LinearClassifier.logistic());
    }
}
