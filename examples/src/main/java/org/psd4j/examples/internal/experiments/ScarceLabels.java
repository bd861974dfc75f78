package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.LongFunction;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.AtomicFile;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Suggestions;
import org.psd4j.zoo.job.Training;

/**
 * What {@code psd suggest} and {@code psd train} make of a few labels, with their defaults. Each set is pretrained on
 * once, without labels. The labels of each draw are written to the folder {@code few-labels}, for peers to use.
 */
public final class ScarceLabels {
    private final Context context;
    private final Report report;
    private final Report.Table table;

    private ScarceLabels(Context context, Report report) {
        this.context = context;
        this.report = report;
        table = report.table("Test accuracy, %", "psd4j", "Without spreading", "Random filters");
    }

    public static void run(Context context, Datasets data, Report report) throws IOException {
        ScarceLabels experiment = new ScarceLabels(context, report);
        Split mnist = data.mnist();
        mnist = new Split(mnist.train().filter(row -> row < 6000), mnist.test());
        experiment.measure("mnist", mnist, 10, 20);
        experiment.measure("cifar10", data.cifar(), 20, 50);
        experiment.measure("har", new Split(data.har("train"), data.har("test")), 10, 60);
        experiment.measure("intents", new Split(data.labelledIntents("train"), data.labelledIntents("test")), 5, 454);
        FineTuningGain.run(context, mnist, report);
    }

    private void measure(String name, Split full, int perClass, int inAll) throws IOException {
        Split data = context.quick() ? new Split(thinned(full.train()), thinned(full.test())) : full;
        Samples pool = data.train();
        Samples unlabelled = labelling(pool, new int[0]);
        Training training = new Training().allowGraph(true).seed(context.seed());
        PsdModel features = (context.quick() ? training.epochs(1) : training)
                .run(unlabelled)
                .model();
        int each = context.size(perClass, 2);
        int count = context.size(inAll, pool.size() / 2);
        int[] classes = pool.classIndices(pool.classNames());
        row(name + ":equal", each + " labels a class", data, features, seed -> {
            int[] taken = new int[pool.classNames().size()];
            return Arrays.stream(Draws.permutation(pool.size(), Draws.at(seed)))
                    .filter(row -> taken[classes[row]]++ < each)
                    .toArray();
        });
        row(
                name + ":suggested",
                count + " suggested",
                data,
                features,
                seed -> Suggestions.of(features, unlabelled, count, seed).rows());
        row(
                name + ":random",
                count + " at random",
                data,
                features,
                seed -> Arrays.copyOf(Draws.permutation(pool.size(), Draws.at(seed)), count));
    }

    private void row(String key, String labels, Split data, PsdModel features, LongFunction<int[]> draw)
            throws IOException {
        int draws = context.size(5, 1);
        double[] means = new double[3];
        for (int number = 1; number <= draws; number++) {
            long seed = context.seed() * draws + number;
            int[] rows = draw.apply(seed);
            AtomicFile.write(
                    context.out().resolve("few-labels/" + key.replace(':', '-') + "-" + number + ".txt"),
                    file -> Files.write(
                            file,
                            Arrays.stream(rows).mapToObj(Integer::toString).toList()));
            Samples few = labelling(data.train(), rows);
            double[] found = {
                accuracy(new Training().allowGraph(true).from(features).seed(seed), few, data.test()),
                accuracy(
                        new Training()
                                .allowGraph(true)
                                .from(features)
                                .seed(seed)
                                .spread(false),
                        few,
                        data.test()),
                // Without a graph the control cannot turn to the raw input.
                accuracy(new Training().from(RandomFilters.of(features, seed)).seed(seed), few, data.test())
            };
            context.say(
                    "%s, draw %d: %.1f, %.1f without spreading, %.1f with random filters",
                    key, number, found[0], found[1], found[2]);
            Arrays.setAll(means, method -> means[method] + found[method] / draws);
        }
        report.value(key + ":accuracy", means[0])
                .value(key + ":labelledOnlyAccuracy", means[1])
                .value(key + ":randomFilterAccuracy", means[2]);
        table.row(key.replaceFirst(":.*", ", ") + labels, means[0], means[1], means[2]);
    }

    /** The samples of a class that got no label all count as errors. */
    private static double accuracy(Training training, Samples few, Samples test) {
        PsdModel model = training.run(few).model();
        List<String> classes = test.classNames();
        return Accuracy.of(
                        test,
                        classes,
                        batch -> model.predict(batch).stream()
                                .mapToInt(classes::indexOf)
                                .toArray())
                .overall();
    }

    /** Keeps the labels of these rows alone. */
    private static Samples labelling(Samples pool, int[] rows) {
        List<String> labels = new ArrayList<>(Collections.nCopies(pool.size(), ""));
        Arrays.stream(rows).forEach(row -> labels.set(row, pool.label(row)));
        return pool.withLabels(labels);
    }

    private static Samples thinned(Samples samples) {
        return Split.draw(samples, Math.max(4, 200 / samples.classNames().size()), 0, 1)
                .train();
    }
}
