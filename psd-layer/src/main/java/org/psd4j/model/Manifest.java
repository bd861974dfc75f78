package org.psd4j.model;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonInclude;
import org.psd4j.BasePsdLayer;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.Conv1dPsdLayer;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.layer.Wrappers;
import org.psd4j.model.Input.MissingPolicy;
import org.psd4j.options.Encoder;

/** The {@code psd4j.json} entry of a model file; the components are its keys. */
record Manifest(
        int formatVersion,
        boolean graph,
        Preprocessing preprocessing,
        List<String> classNames,
        @Nullable Columns columns,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Cells cells,
        @Nullable UsualRange usualRange,
        @JsonInclude(JsonInclude.Include.NON_NULL) AlarmRule.@Nullable Saved alarms,
        Map<String, String> provenance) {

    /** The newest version that can be read. A file states the oldest that can hold it, so older releases open it. */
    static final int NEWEST_VERSION = 3;

    private static final Set<Encoder> FIRST_ENCODERS = Set.of(Encoder.TANH, Encoder.SHRINKAGE);

    /** The parts of an {@link Input.Reading} that version 3 added. */
    record Cells(
            @Nullable String group,
            boolean ignoreMissing,
            List<String> missingValues,
            @Nullable String timeFormat,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) int sampleRate) {
        private static final Cells NONE = new Cells(null, false, List.of(), null, 0);

        /** Returns null if the older keys say everything. */
        static @Nullable Cells of(Input.Reading reading) {
            Cells cells = new Cells(
                    reading.group(),
                    reading.missing() == MissingPolicy.IGNORE,
                    reading.missingValues(),
                    reading.timeFormat(),
                    reading.sampleRate());
            return cells.equals(NONE) ? null : cells;
        }
    }

    /** Puts the input together from the keys among which the versions have spread it. */
    Input input() {
        Cells known = Objects.requireNonNullElse(cells, Cells.NONE);
        Input plain = preprocessing.input();
        MissingPolicy missing =
                known.ignoreMissing() ? MissingPolicy.IGNORE : plain.reading().missing();
        return plain.with(new Input.Reading(
                columns, known.group(), missing, known.missingValues(), known.timeFormat(), known.sampleRate()));
    }

    /** Returns the oldest version whose readers would use this model rightly. */
    static int versionFor(
            Network network, Preprocessing preprocessing, @Nullable Cells cells, AlarmRule.@Nullable Saved alarms) {
        boolean newAlarms =
                alarms != null && (alarms.needsThirdVersion() || preprocessing.input() instanceof Input.Image);
        boolean newLayers = network.layers().stream()
                .flatMap(layer -> PsdRuntime.unwrap(layer).stream())
                .anyMatch(layer -> needsThird((BasePsdLayer) layer.layerConf()));
        if (cells != null
                || newAlarms
                || newLayers
                || AnomalyNetwork.frontEnd(network).isPresent()
                || ImageScorer.distanceOf(network).isPresent()) {
            return 3;
        }
        boolean needsSecond = network.layers().stream()
                .flatMap(layer -> PsdRuntime.unwrap(layer).stream())
                .anyMatch(layer -> layer.spec().estimatesSpace() || needsSecond((BasePsdLayer) layer.layerConf()));
        boolean averagesChannels = network.layers().stream()
                .anyMatch(layer -> Wrappers.innermost(layer).conf().getLayer() instanceof ChannelMeanLayer);
        return needsSecond || averagesChannels || alarms != null ? 2 : preprocessing.formatVersion();
    }

    private static boolean needsThird(BasePsdLayer layer) {
        return layer.getAtomWeights() != null
                || layer.getRidge() != 0
                || layer.getGroups() != null
                || layer.isNonNegativeAtoms()
                || layer.isGaps();
    }

    private static boolean needsSecond(BasePsdLayer layer) {
        return !FIRST_ENCODERS.contains(layer.getEncoder())
                || layer instanceof Conv1dPsdLayer
                || layer.isNonNegative()
                || layer.getActive() != null;
    }
}
