package org.psd4j.internal.pretrain;

import java.util.function.Consumer;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the observer and the network's own DL4J listeners what happens, and keeps the run's counts. */
record RunReporter(Network network, Progress progress, RunObserver observer) {
    private static final Logger LOG = LoggerFactory.getLogger("org.psd4j.PsdPretrainer");

    /** Whether anyone may look at the network after each step. */
    boolean watchesSteps() {
        return observer.watchesSteps() || !network.listeners().isEmpty();
    }

    void epochStarts() {
        tellDl4j(listener -> listener.onEpochStart(network.model()));
    }

    /** {@code before} is the layer's parameters before the step, if there are DL4J listeners to show its update to. */
    void step(Summary summary, PsdRuntime layer, @Nullable INDArray before) {
        observer.step(summary);
        if (before != null) {
            Gradient update = new DefaultGradient();
            layer.views(before.subi(layer.params()))
                    .forEach((key, values) -> update.setGradientFor(network.prefixOf(layer) + "_" + key, values));
            network.present(
                    Nd4j.create(summary.statistics().samples(), 1),
                    summary.statistics().loss());
            Gradient own = network.swapGradient(update);
            try {
                tellDl4j(listener -> listener.iterationDone(network.model(), progress.iterations, progress.epochsDone));
            } finally {
                network.swapGradient(own);
            }
        }
        progress.iterations++;
    }

    void epochEnds(Summary summary) {
        observer.epoch(summary);
        tellDl4j(listener -> listener.onEpochEnd(network.model()));
        progress.epochsDone++;
    }

    /** Warns once. */
    void warn(String message) {
        if (!progress.warnings.contains(message)) {
            progress.warnings.add(message);
            LOG.warn(message);
            observer.warning(message);
        }
    }

    /** Listeners read the network's counters. Left changed, those would shift the schedules of fine-tuning. */
    private void tellDl4j(Consumer<TrainingListener> event) {
        Network.Counters own = network.counters();
        network.setCounters(new Network.Counters(progress.iterations, progress.epochsDone));
        try {
            network.listeners().forEach(event);
        } finally {
            network.setCounters(own);
        }
    }
}
