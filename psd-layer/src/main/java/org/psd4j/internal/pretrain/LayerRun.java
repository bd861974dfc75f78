package org.psd4j.internal.pretrain;

import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.guava.collect.Iterators;
import org.psd4j.internal.coding.Diagnosis;
import org.psd4j.internal.coding.Statistics;
import org.psd4j.internal.coding.TrainingState;
import org.psd4j.internal.layer.LayerTrainer;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;

/** The epochs of one layer. */
final class LayerRun {
    private static final int VALIDATION_STEPS = 80;

    private final PsdRuntime layer;
    private final Settings settings;
    private final Announcer announcer;
    private final Checkpointer checkpointer;
    private final Progress.LayerProgress at;
    private final Feed feed;
    private final @Nullable SampledFeed validation;
    private final Pacing pacing;
    private final LayerTrainer trainer;
    private @Nullable INDArray bestParameters;

    /** Starts the layer, or takes it up where the run's progress left it. */
    LayerRun(PsdRuntime layer, Feed feed, Settings settings, Announcer announcer, Checkpointer checkpointer) {
        this.layer = layer;
        this.settings = settings;
        this.announcer = announcer;
        this.checkpointer = checkpointer;
        this.feed = feed;
        Network network = announcer.network();
        int perStep = layer.spec().samplesPerStep();
        validation = settings.validation() == null
                ? null
                : SampledFeed.collect(
                        network, layer, settings.validation().data().get(), VALIDATION_STEPS * perStep, perStep);
        Progress progress = announcer.progress();
        if (progress.layer == null) {
            progress.layer = new Progress.LayerProgress();
            progress.layer.stepsPerEpoch = feed.stepsPerEpoch().orElse(0);
            progress.layer.statistics = layer.spec().noStatistics();
            if (settings.dictionary() != null) {
                layer.startFrom(settings.dictionary());
            }
        }
        at = progress.layer;
        pacing = Pacing.of(layer, settings.updater());
        INDArray updaterState = checkpointer.resumedArray(Checkpoint.UPDATER);
        TrainingState state = updaterState == null ? null : new TrainingState(at.steps, at.silence, updaterState);
        trainer = new LayerTrainer(layer, pacing.updater(), settings.predictorOnly(), state);
        if (at.fullBatch > 0) {
            trainer.state().weigh(at.fullBatch);
        }
        bestParameters = checkpointer.resumedArray(Checkpoint.BEST);
    }

    /** Trains, and returns the epoch whose parameters the layer ends with. */
    Summary train() {
        Summary kept = epoch();
        while (at.epoch < settings.epochs() && !patienceIsOver()) {
            kept = epoch();
        }
        if (at.best != null && bestParameters != null) {
            layer.setParams(bestParameters);
            kept = at.best;
        }
        Statistics last = kept.statistics();
        Diagnosis.of(last)
                .or(() ->
                        Optional.ofNullable(layer.spec().density()).flatMap(asked -> Diagnosis.ofDensity(last, asked)))
                .ifPresent(problem -> announcer.warn(layer.spec().label() + ": " + problem));
        return kept;
    }

    private Summary epoch() {
        Iterator<? extends Feed.Step> steps = feed.epoch(at.epoch);
        Iterators.advance(steps, Math.toIntExact(at.step));
        checkpointer.verifyData();
        announcer.epochStarts();
        while (steps.hasNext()) {
            step(steps.next());
            if (checkpointer.due()) {
                save();
            }
        }
        at.stepsPerEpoch = at.step;
        Summary summary = summary(at.statistics, validationLoss());
        if (validation != null && (at.best == null || summary.validationLoss() < at.best.validationLoss())) {
            at.best = summary;
            bestParameters = layer.params().dup();
        }
        announcer.epochEnds(summary);

        at.epoch++;
        at.step = 0;
        at.statistics = at.statistics.empty();
        return summary;
    }

    private void step(Feed.Step step) {
        double done =
                (at.epoch + (at.stepsPerEpoch == 0 ? 0 : (double) at.step / at.stepsPerEpoch)) / settings.epochs();
        Supplier<String> batch = () -> "batch %d of epoch %d".formatted(at.step + 1, at.epoch + 1);
        INDArray before = announcer.network().listeners().isEmpty()
                ? null
                : layer.params().dup();
        Statistics statistics =
                step.take(trainer, pacing.pace(at.epoch, trainer.state().steps(), done), batch);
        at.statistics.add(statistics);
        at.step++;
        announcer.step(summary(statistics, Double.NaN), layer, before);
    }

    private double validationLoss() {
        if (validation == null) {
            return Double.NaN;
        }
        if (at.epoch == 0) {
            at.validationLambda = layer.lambda();
        }
        Statistics total = layer.spec().noStatistics();
        validation
                .epoch(0)
                .forEachRemaining(step ->
                        total.add(trainer.measure(() -> step.samples(() -> "validation"), at.validationLambda)));
        return total.loss();
    }

    private boolean patienceIsOver() {
        return settings.validation() != null
                && at.best != null
                && at.epoch - at.best.epoch() >= settings.validation().patience();
    }

    private Summary summary(Statistics statistics, double validationLoss) {
        return new Summary(
                Network.nameOf(layer),
                at.epoch + 1,
                settings.epochs(),
                at.step,
                at.stepsPerEpoch,
                layer.lambda(),
                statistics,
                validationLoss);
    }

    private void save() {
        at.steps = trainer.state().steps();
        at.silence = trainer.state().silence();
        at.fullBatch = trainer.state().fullBatch();
        Map<String, INDArray> arrays =
                new HashMap<>(Map.of(Checkpoint.UPDATER, trainer.state().updaterState()));
        if (bestParameters != null) {
            arrays.put(Checkpoint.BEST, bestParameters);
        }
        checkpointer.save(announcer.progress(), arrays);
    }
}
