package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.psd4j.PsdPretrainer;
import org.psd4j.SpectrogramLayer;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.Normalization;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.FrontEnd;

/** What the user told {@link Training}. A null is left to the job. */
final class Choices {
    static final double USUAL_FALSE_ALARMS = 0.01;

    /** The settings that only some jobs can honour. */
    enum Setting {
        ARCHITECTURE("architecture"),
        ADJUST("adjust"),
        SPECTROGRAM("spectrogram"),
        NORMALIZATION("normalization"),
        UNLABELLED("unlabelled"),
        EPOCHS("epochs"),
        BATCH_SIZE("batchSize"),
        PRETRAINING("pretraining"),
        CLASSIFIER("classifier"),
        SPREAD("spread"),
        FALSE_ALARMS("falseAlarms"),
        CALIBRATE("calibrate"),
        SMOOTH("smooth"),
        FOLLOW("follow"),
        CONTINUING("continuing");

        private final String method;

        Setting(String method) {
            this.method = method;
        }
    }

    final Set<Setting> given = EnumSet.noneOf(Setting.class);
    final Map<String, String> provenance = new LinkedHashMap<>();

    @Nullable
    Architecture architecture;

    @Nullable
    Normalization normalization;

    @Nullable
    Samples unlabelled;

    @Nullable
    Samples calibration;

    @Nullable
    PsdModel base;

    @Nullable
    PsdModel continued;

    @Nullable
    Boolean spectrogram;

    @Nullable
    Integer epochs;

    @Nullable
    Integer batchSize;

    Consumer<PsdZooModel.Builder> adjustments = builder -> {};
    Consumer<PsdPretrainer.Builder> pretraining = builder -> {};
    LinearClassifier classifier = LinearClassifier.logistic();
    Consumer<String> messages = message -> {};
    AlarmRule alarms = AlarmRule.of(USUAL_FALSE_ALARMS);
    long seed = 1;
    boolean allowsGraph;
    boolean spreads = true;

    /** Returns the samples, and then any that were given without labels. */
    Samples withUnlabelled(Samples data) {
        return unlabelled == null ? data : data.followedBy(unlabelled);
    }

    /** Returns the alarm rule. What the user left unsaid is as a continued model had it. */
    AlarmRule alarmRule() {
        AlarmRule old = continued == null ? alarms : continued.alarmRule().orElse(alarms);
        return AlarmRule.of((given.contains(Setting.FALSE_ALARMS) ? alarms : old).falseAlarms())
                .smooth((given.contains(Setting.SMOOTH) ? alarms : old).smooth())
                .follow((given.contains(Setting.FOLLOW) ? alarms : old).follow());
    }

    /** Records the run's facts in a model that builds on another, and then that one's under a prefix. */
    void recordIn(PsdModel.Builder model, String prefix, PsdModel earlier) {
        provenance.forEach(model::provenance);
        earlier.provenance().forEach((key, value) -> model.provenance(prefix + key, value));
    }

    /** Returns the spectrogram that a new model of these samples starts with, if any. */
    Optional<SpectrogramLayer> frontEnd(Samples samples) {
        int rate = samples.input().reading().sampleRate();
        if (!Objects.requireNonNullElse(spectrogram, rate > 0)) {
            return Optional.empty();
        }
        if (!samples.input().hasTime()) {
            refuse("the samples are not series", Setting.SPECTROGRAM);
        }
        return Optional.of(
                FrontEnd.suiting(rate, Arrays.stream(samples.lengths()).min().orElseThrow()));
    }

    void say(String format, Object... arguments) {
        messages.accept(String.format(Locale.ROOT, format, arguments));
    }

    /** Refuses the first of these settings that was given. The reason completes "cannot apply, since". */
    void refuse(String reason, Setting... settings) {
        for (Setting setting : settings) {
            if (given.contains(setting)) {
                throw new IllegalArgumentException(
                        "`%s(...)` cannot apply, since %s.".formatted(setting.method, reason));
            }
        }
    }
}
