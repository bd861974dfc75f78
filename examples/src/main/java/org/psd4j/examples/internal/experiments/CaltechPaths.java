package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/**
 * The multi-path architecture on Caltech-101. It is pretrained once, on images that no split tests on, so one model
 * serves every split and goes into the zoo with an accuracy of its own.
 */
public final class CaltechPaths {
    private CaltechPaths() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        long start = System.nanoTime();
        Caltech caltech = Caltech.streamed(context, data, ImagePipeline.colour().resize(143, 143));
        List<Split> splits =
                IntStream.range(0, caltech.splits()).mapToObj(caltech::split).toList();
        Set<List<String>> tested = ids(splits.stream().map(Split::test));
        Samples images = caltech.images();
        // At most thirty of each class: the largest classes would otherwise shape the filters.
        Samples untested = Split.draw(images.filter(row -> !tested.contains(images.id(row))), 30, 0, context.seed())
                .train();
        PsdModel model = pretrained(context, untested);
        Path file = context.out().resolve("natural-multi-path.zip");
        model.save(file);

        double[] learnt = accuracies(context, caltech, model, splits);
        double seconds = (System.nanoTime() - start) / 1e9;
        context.say("With random filters");
        double[] random = accuracies(context, caltech, RandomFilters.of(model, context.seed()), splits.subList(0, 1));
        new Caltech.Comparison(learnt, random).report(report);
        report.value("headlineSeconds", seconds)
                .table("System", "Mean class accuracy, %")
                .row("psd4j, multi-path, " + splits.size() + " splits", Caltech.spread(learnt))
                .row("The first split alone", learnt[0])
                .row("The same with random filters", random[0])
                .row("Published: multipath matching pursuit (Bo et al., 2013)", 81.4);
        report.text("The first row took %.0f s. Saved %s", seconds, file);
    }

    private static PsdModel pretrained(Context context, Samples images) {
        Training training = new Training()
                .architecture(Architecture.MULTI_PATH)
                .seed(context.seed())
                .messages(context.progress())
                .provenance("data", NaturalWeights.credit(images))
                .provenance("command", "psd reproduce caltech-paths");
        if (context.quick()) {
            training.epochs(1).adjust(zoo -> zoo.units(16)).pretraining(pretrainer -> pretrainer.sampleSize(2560));
        }
        return training.run(Samples.of(images.readAll())).model();
    }

    /** The splits share most of their images, so each image's features are computed once. */
    private static double[] accuracies(Context context, Caltech caltech, PsdModel model, List<Split> splits) {
        Stream<Samples> parts = splits.stream().flatMap(split -> Stream.of(split.train(), split.test()));
        Samples used = caltech.images().select(rowsOf(parts, caltech.images()));
        context.say("Computing the features of %d images", used.size());
        // Samples.cached would leave these gigabytes to the collector while the control computes its own.
        try (INDArray matrix = used.collect(model::features)) {
            Samples features = Samples.of(matrix)
                    .withLabels(IntStream.range(0, used.size())
                            .mapToObj(used::label)
                            .toList());
            Function<Samples, Samples> featuresOf = part -> features.select(rowsOf(Stream.of(part), used));
            return IntStream.range(0, splits.size())
                    .mapToDouble(index -> caltech.accuracy(
                            "Split " + (index + 1),
                            new Split(
                                    featuresOf.apply(splits.get(index).train()),
                                    featuresOf.apply(splits.get(index).test())),
                            LinearClassifier.ridge(),
                            UnaryOperator.identity()))
                    .toArray();
        }
    }

    private static int[] rowsOf(Stream<Samples> parts, Samples all) {
        Set<List<String>> ids = ids(parts);
        return IntStream.range(0, all.size())
                .filter(row -> ids.contains(all.id(row)))
                .toArray();
    }

    private static Set<List<String>> ids(Stream<Samples> parts) {
        return parts.flatMap(part -> IntStream.range(0, part.size()).mapToObj(part::id))
                .collect(Collectors.toSet());
    }
}
