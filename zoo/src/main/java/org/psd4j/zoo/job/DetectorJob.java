package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.Input;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.Samples;

/** Learns a score from healthy samples, and sets its threshold on others that the score has not seen. */
final class DetectorJob implements Job {
    private static final int NAMES_SHOWN = 10;

    private final Choices choices;
    private final Samples data;
    private final Samples healthy;
    private final HealthySplit split;

    DetectorJob(Choices choices, Samples data) {
        this.choices = choices;
        this.data = data;
        healthy = choices.withUnlabelled(data);

        split = choices.calibration == null
                ? HealthySplit.of(healthy, choices.alarmRule(), choices.seed)
                : new HealthySplit(healthy, choices.calibration);
    }

    private ScoreFit score() {
        if (choices.continued != null && Input.of(healthy.shape()) instanceof Input.Image) {
            throw new IllegalArgumentException(
                    "A defect model's statistics cannot be updated, so `continuing(...)` cannot apply."
                            + " Train a new one on all the images.");
        }
        return Input.of(healthy.shape()) instanceof Input.Image
                ? new DefectFit(choices, split.training())
                : new AnomalyFit(choices, split.training());
    }

    @Override
    public void check() {
        score();
    }

    @Override
    public TrainingResult fit(Warnings warned) {
        ScoreFit score = score();
        Samples training = split.training();
        if (data.classNames().size() > 1) {
            warned.onWarning(
                    "An anomaly model ignores labels, and takes every sample as healthy. These have %d classes."
                            .formatted(data.classNames().size()));
        }
        data.columns().ifPresent(columns -> warnOfConstantColumns(columns.features(), training, warned));
        choices.say(
                "%d samples of %s: architecture anomaly; %d others set the threshold",
                training.size(),
                Arrays.toString(training.shape()),
                split.heldOut().size());
        PsdModel.Builder model = score.fit(warned).input(data.input()).alarms(choices.alarmRule());
        choices.provenance.forEach(model::provenance);
        PsdModel uncalibrated = model.provenance("samples", Integer.toString(training.size()))
                .provenance("architecture", Architecture.ANOMALY.toString())
                .build();

        AlarmRule calibration =
                choices.alarmRule().calibratedOn(Score.of(uncalibrated).scoresByLog(split.heldOut()));
        calibration.warning().ifPresent(warned::onWarning);
        model.alarms(calibration);
        if (uncalibrated.canReconstruct()) {
            model.usualRange(RowScore.range(uncalibrated, healthy));
        }
        Report report = new Report()
                .value("threshold", calibration.threshold())
                .text("A score above %.4g raises an alarm.", calibration.threshold());
        return new TrainingResult(model.build(), warned.all(), report);
    }

    /** A column of fault labels is constant in healthy rows. As a feature, it would give every fault away. */
    private static void warnOfConstantColumns(List<String> names, Samples healthy, Warnings warned) {
        int steps = healthy.input().steps();
        Samples rows = healthy.as(DataType.DOUBLE).flattened();
        double[] first = rows.read(0).toDoubleVector();
        BitSet varies = new BitSet();
        rows.forEachBatch((batch, from) -> {
            double[] values = batch.dup('c').data().asDouble();
            for (int at = 0; at < values.length; at++) {
                int column = at % first.length / steps;
                if (values[at] != first[column * steps]) {
                    varies.set(column);
                }
            }
        });
        List<String> constant = IntStream.range(0, names.size())
                .filter(column -> !varies.get(column))
                .mapToObj(names::get)
                .toList();
        if (!constant.isEmpty()) {
            warned.onWarning(("These columns never change in training, and still count in the score: %s%s."
                            + " If one marks faults, leave it out with `ignoreColumns(...)`.")
                    .formatted(
                            String.join(", ", constant.subList(0, Math.min(NAMES_SHOWN, constant.size()))),
                            constant.size() > NAMES_SHOWN ? " and more" : ""));
        }
    }
}
