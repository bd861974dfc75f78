package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.psd4j.PsdKernels;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Report;
import org.psd4j.spi.AtomicFile;

/** Everything that can be reproduced. */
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
    NATURAL_WEIGHTS(NaturalWeights::run);

    @SuppressWarnings("ImmutableEnumChecker") // always a static method
    private final Body body;

    Experiment(Body body) {
        this.body = body;
    }

    private interface Body {
        void run(Context context, Datasets data, Report report) throws IOException;
    }

    public Report run(Context context, Path data) throws IOException {
        AtomicFile.requireWritable(context.out().resolve(this + ".png"));
        Report report = new Report().value("quick", context.quick());
        if (context.quick()) {
            report.text(
                    "This is a quick run, on less data and with less training. Its figures are not the experiment's.");
        }
        long start = System.nanoTime();
        body.run(context, new Datasets(data), report);
        double seconds = (System.nanoTime() - start) / 1e9;
        return report.value("seconds", seconds)
                .text("Seed %d, %.0f s on %d threads.", context.seed(), seconds, PsdKernels.threads());
    }

    /** Returns the name as the command line spells it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
