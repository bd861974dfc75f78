package org.psd4j.examples;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import org.psd4j.PsdKernels;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.experiments.AlphaClaims;
import org.psd4j.examples.internal.experiments.Bases;
import org.psd4j.examples.internal.experiments.CaltechDeep;
import org.psd4j.examples.internal.experiments.CaltechOneStage;
import org.psd4j.examples.internal.experiments.CaltechPaths;
import org.psd4j.examples.internal.experiments.Cifar;
import org.psd4j.examples.internal.experiments.Concepts;
import org.psd4j.examples.internal.experiments.ConvolutionalTraining;
import org.psd4j.examples.internal.experiments.Datasets;
import org.psd4j.examples.internal.experiments.FaultyParts;
import org.psd4j.examples.internal.experiments.MnistDeep;
import org.psd4j.examples.internal.experiments.MnistFeatures;
import org.psd4j.examples.internal.experiments.Monitoring;
import org.psd4j.examples.internal.experiments.NaturalWeights;
import org.psd4j.examples.internal.experiments.NewIntents;
import org.psd4j.examples.internal.experiments.OutlierTables;
import org.psd4j.examples.internal.experiments.PredictorRounds;
import org.psd4j.examples.internal.experiments.PumpLogs;
import org.psd4j.examples.internal.experiments.ScarceLabels;
import org.psd4j.examples.internal.experiments.SentenceCodes;
import org.psd4j.examples.internal.experiments.Signals;
import org.psd4j.examples.internal.experiments.Snr;
import org.psd4j.examples.internal.experiments.Stability;
import org.psd4j.examples.internal.experiments.Topography;
import org.psd4j.examples.internal.experiments.Tradeoffs;
import org.psd4j.spi.AtomicFile;

/** The experiments of docs/results.md. */
public enum Experiment {
    BASES(Bases::run),
    SNR(Snr::run),
    MNIST(MnistFeatures::run),
    CALTECH(CaltechOneStage::run),
    TRADEOFFS(Tradeoffs::run),
    STABILITY(Stability::run),
    ALPHA(AlphaClaims::run),
    CALTECH_DEEP(CaltechDeep::run),
    MNIST_DEEP(MnistDeep::run),
    CONVOLUTIONAL(ConvolutionalTraining::run),
    NATURAL_WEIGHTS(NaturalWeights::run),
    EMBEDDINGS(SentenceCodes::run),
    ODDS(OutlierTables::run),
    SKAB(PumpLogs::run),
    HAR(Signals::har),
    UCR(Signals::ucr),
    ROUNDS(PredictorRounds::run),
    CIFAR(Cifar::run),
    CALTECH_PATHS(CaltechPaths::run),
    MONITORING(Monitoring::run),
    NEW_INTENTS(NewIntents::run),
    DEFECTS(FaultyParts::run),
    FEW_LABELS(ScarceLabels::run),
    /** Topographic PSD: a map of filters, and how far its features move with a patch. */
    TOPOGRAPHIC(Topography::run),
    /** Units of embeddings as concepts, beside k-means. */
    CONCEPTS(Concepts::run),
    /** Spoken digits and faulty bearings, from WAV files. */
    SOUND(Signals::sound);

    @SuppressWarnings("ImmutableEnumChecker") // always a static method
    private final Body body;

    Experiment(Body body) {
        this.body = body;
    }

    private interface Body {
        void run(Context context, Datasets data, Report report) throws IOException;
    }

    /**
     * Runs the experiment, or with {@code quick} a smaller version, and writes its plots to the folder {@code out}.
     *
     * @param data the folder that holds the datasets
     * @return the results beside the published ones
     * @throws IOException if a dataset is missing or a file cannot be written
     */
    public Report run(Path data, Path out, long seed, boolean quick, Consumer<String> progress) throws IOException {
        Context context = new Context(out, seed, quick, progress);
        AtomicFile.requireWritable(out.resolve(this + ".png"));
        Report report = new Report().value("quick", quick);
        if (quick) {
            report.text(
                    "This is a quick run, on less data and with less training. Its figures are not the experiment's.");
        }
        long start = System.nanoTime();
        body.run(context, new Datasets(data), report);
        double seconds = (System.nanoTime() - start) / 1e9;
        return report.value("seconds", seconds)
                .text("Seed %d, %.0f s on %d threads.", seed, seconds, PsdKernels.threads());
    }

    /** {@return the name as the command line spells it} */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
