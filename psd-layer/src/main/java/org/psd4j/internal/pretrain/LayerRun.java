package org.psd4j.internal.pretrain;

import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.layer.LayerTrainer;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.layer.SampleSpace;
import org.psd4j.internal.training.Diagnosis;
import org.psd4j.internal.training.Statistics;
import org.psd4j.internal.training.TrainingState;

/** Runs the epochs of one layer's pretraining. */
final class LayerRun {
    private static final int VALIDATION_STEPS = 80;

    private final PsdRuntime layer;
    private final Settings settings;
    private final RunReporter reporter;
    private final Checkpointer checkpointer;
    private final Progress.LayerProgress at;
    private final StepSequence sequence;
    private final @Nullable SampledSteps validation;
    private final LearningRateSchedule schedule;
    private final LayerTrainer trainer;
    private @Nullable INDArray bestParameters;

    /** Starts the layer, or takes it up where the run's progress left it. */
    LayerRun(
            PsdRuntime layer,
            StepSequence sequence,
            Settings settings,
            RunReporter reporter,
            Checkpointer checkpointer) {
        this.layer = layer;
        this.settings = settings;
        this.reporter = reporter;
        this.checkpointer = checkpointer;
        this.sequence = sequence;
        Network network = reporter.network();
        int perStep = layer.spec().geometry().samplesPerStep();
        validation = settings.validation() == null
                ? null
                : SampledSteps.collect(
                        network, layer, settings.validation().data().get(), VALIDATION_STEPS * perStep, perStep);
        Progress progress = reporter.progress();
        if (progress.layer == null) {
            progress.layer = new Progress.LayerProgress();
            progress.layer.stepsPerEpoch = sequence.stepsPerEpoch().orElse(0);
            progress.layer.statistics = layer.spec().noStatistics();
            if (settings.estimatesSpace(layer)) {
                layer.estimateSpace(sequence.sample(
                        Math.min(SampleSpace.MOST_SAMPLES, layer.spec().defaultSampleSize())));
            }
            if (settings.dictionary() != null) {
                layer.startFrom(settings.dictionary());
            }
        }
        at = progress.layer;
        schedule = LearningRateSchedule.of(layer, settings.updater());
        trainer = new LayerTrainer(layer, schedule.updater(), settings.dictionaryUpdate());
        INDArray updaterState = checkpointer.resumedArray(Checkpoint.UPDATER);
        if (updaterState != null) {
            trainer.restore(updaterState);
            trainer.state().setDirection(at.direction);
            trainer.state().setCounts(new TrainingState.Counts(at.steps, at.fullBatch, at.samplesSinceActive));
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
                .or(() -> layer.spec().objective().lambdaControl().diagnose(last))
                .ifPresent(problem -> reporter.warn(layer.spec().label() + ": " + problem));
        return kept;
    }

    private Summary epoch() {
        Iterator<? extends StepSequence.Step> steps = sequence.epoch(at.epoch);
        for (long skipped = 0; skipped < at.step && steps.hasNext(); skipped++) {
            steps.next();
        }
        checkpointer.verifyData();
        reporter.epochStarts();
        try {
            while (steps.hasNext()) {
                step(steps.next());
                if (checkpointer.due()) {
                    save();
                }
            }
        } finally {
            trainer.publish(); // after a failure too, so that the layer has its last good step
        }
        at.stepsPerEpoch = at.step;
        Summary summary = summary(at.statistics, validationLoss());
        if (validation != null && (at.best == null || summary.validationLoss() < at.best.validationLoss())) {
            at.best = summary;
            bestParameters = layer.params().dup();
        }
        reporter.epochEnds(summary);

        at.epoch++;
        at.step = 0;
        at.statistics = at.statistics.empty();
        return summary;
    }

    private void step(StepSequence.Step step) {
        double done =
                (at.epoch + (at.stepsPerEpoch == 0 ? 0 : (double) at.step / at.stepsPerEpoch)) / settings.epochs();
        Supplier<String> batch = () -> "batch %d of epoch %d".formatted(at.step + 1, at.epoch + 1);
        INDArray before =
                reporter.network().listeners().isEmpty() ? null : layer.params().dup();
        Statistics statistics = step.take(
                trainer, schedule.control(at.epoch, trainer.state().counts().steps(), done), batch);
        if (reporter.watchesSteps()) {
            trainer.publish();
        }
        at.statistics.add(statistics);
        at.step++;
        reporter.step(summary(statistics, Double.NaN), layer, before);
    }

    private double validationLoss() {
        if (validation == null) {
            return Double.NaN;
        }
        if (at.epoch == 0) {
            at.validationLambda = trainer.lambda();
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
                trainer.lambda(),
                statistics,
                validationLoss);
    }

    private void save() {
        trainer.publish();
        TrainingState.Counts counts = trainer.state().counts();
        at.steps = counts.steps();
        at.direction = trainer.state().direction();
        at.fullBatch = counts.fullBatch();
        at.samplesSinceActive = counts.samplesSinceActive();
        Map<String, INDArray> arrays = new HashMap<>(Map.of(Checkpoint.UPDATER, trainer.snapshot()));
        if (bestParameters != null) {
            arrays.put(Checkpoint.BEST, bestParameters);
        }
        checkpointer.save(reporter.progress(), arrays);
    }
}
