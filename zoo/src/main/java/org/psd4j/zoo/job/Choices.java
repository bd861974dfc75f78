package org.psd4j.zoo.job;

import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.psd4j.PsdPretrainer;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.Normalization;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;

/** What the user told {@link Training}. A null is left to the job. */
final class Choices {
    static final double USUAL_FALSE_ALARMS = 0.01;

    /** The settings that only some jobs can honour. */
    enum Setting {
        ARCHITECTURE("architecture"),
        ADJUST("adjust"),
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
        FOLLOW("follow");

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
