package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/** The signal architecture as {@code psd train} runs it, beside the same with random filters. */
public final class Signals {
    private static final List<String> UCR = List.of("ACSF1", "BasicMotions", "GunPoint", "ItalyPowerDemand");

    private Signals() {}

    /** Phone motion with few labels, tested on other people. All training windows are pretrained on. */
    public static void har(Context context, Datasets data, Report report) throws IOException {
        try (Samples train = data.har("train");
                Samples test = data.har("test")) {
            PsdModel learnt = pretrained(context, train);
            PsdModel random = RandomFilters.of(learnt, context.seed());
            Report.Table table = report.table("Labels a class", "Accuracy, %", "Random filters");
            int draws = context.size(5, 1);
            for (int labels : new int[] {10, 100}) {
                double[] means = new double[2];
                for (int draw = 0; draw < draws; draw++) {
                    context.say("%d labels a class, draw %d", labels, draw + 1);
                    Samples few =
                            Split.draw(train, labels, 0, context.seed() + draw).train();
                    means[0] += accuracy(context, learnt, few, test) / draws;
                    means[1] += accuracy(context, random, few, test) / draws;
                }
                report.value("accuracy" + labels, means[0]).value("randomAccuracy" + labels, means[1]);
                table.row(labels, means[0], means[1]);
            }
        }
    }

    /** Four sets of the UCR and UEA archives, on their own splits. */
    public static void ucr(Context context, Datasets data, Report report) throws IOException {
        Report.Table table = report.table("Set", "Accuracy, %", "Random filters");
        double[] means = new double[2];
        for (String name : UCR) {
            context.say("%s", name);
            try (Samples train = data.ucr(name, "TRAIN");
                    Samples test = data.ucr(name, "TEST")) {
                PsdModel model = pretrained(context, train);
                double learnt = accuracy(context, model, train, test);
                double random = accuracy(context, RandomFilters.of(model, context.seed()), train, test);
                report.value("accuracy" + name, learnt);
                table.row(name, learnt, random);
                means[0] += learnt / UCR.size();
                means[1] += random / UCR.size();
            }
        }
        table.row("Mean", means[0], means[1]);
        report.value("accuracy", means[0]).value("randomAccuracy", means[1]);
    }

    /** Follows {@code psd train} and {@code evaluate}. The controls get the same unlabelled clips. */
    public static void sound(Context context, Datasets data, Report report) throws IOException {
        Report.Table table = report.table("Set", "Accuracy, %", "Random filters");
        for (String name : List.of("spoken", "bearings")) {
            context.say("%s", name);
            Samples train = data.clips(name + "/train");
            Samples test = data.clips(name + "/test");
            Training training = new Training().seed(context.seed());
            Training control = new Training().seed(context.seed());
            if (name.equals("spoken")) {
                Samples more = data.clips("spoken/more");
                training.unlabelled(more);
                control.unlabelled(more);
            }
            PsdModel model =
                    (context.quick() ? training.epochs(1) : training).run(train).model();
            double learnt = Accuracy.of(test, model).overall();
            double random = Accuracy.of(
                            test,
                            control.from(RandomFilters.of(model, context.seed()))
                                    .run(train)
                                    .model())
                    .overall();
            report.value(name + ":accuracy", learnt).value(name + ":randomAccuracy", random);
            table.row(name, learnt, random);
        }
    }

    private static PsdModel pretrained(Context context, Samples train) {
        Training training = new Training().seed(context.seed());
        return (context.quick() ? training.epochs(1) : training)
                .run(train.withLabels(Collections.nCopies(train.size(), "")))
                .model();
    }

    private static double accuracy(Context context, PsdModel features, Samples train, Samples test) {
        PsdModel model =
                new Training().seed(context.seed()).from(features).run(train).model();
        return Accuracy.of(
                        test,
                        model.classNames(),
                        batch -> model.scores(batch).argMax(1).toIntVector())
                .overall();
    }
}
