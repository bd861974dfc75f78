package org.psd4j.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonInclude;
import org.psd4j.BasePsdLayer;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.Conv1dPsdLayer;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.layer.Wrappers;
import org.psd4j.options.Encoder;

/** The {@code psd4j.json} entry of a model file; the components are its keys. */
record Manifest(
        int formatVersion,
        boolean graph,
        Preprocessing preprocessing,
        List<String> classNames,
        @Nullable Columns columns,
        @Nullable UsualRange usualRange,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Calibration alarms,
        Map<String, String> provenance) {

    /** The newest version that can be read. A file states the oldest that can hold it, so older releases open it. */
    static final int NEWEST_VERSION = 2;

    /** The oldest version whose readers would compute this network rightly. */
    static int versionFor(Network network, @Nullable Calibration alarms) {
        boolean needsSecond = network.layers().stream()
                .flatMap(layer -> PsdRuntime.unwrap(layer).stream())
                .anyMatch(layer -> layer.spec().estimatesSpace() || needsSecond((BasePsdLayer) layer.layerConf()));
        boolean averagesChannels = network.layers().stream()
                .anyMatch(layer -> Wrappers.innermost(layer).conf().getLayer() instanceof ChannelMeanLayer);
        return needsSecond || averagesChannels || alarms != null ? 2 : 1;
    }

    private static boolean needsSecond(BasePsdLayer layer) {
        return layer.getEncoder().compareTo(Encoder.SHRINKAGE) > 0
                || layer instanceof Conv1dPsdLayer
                || layer.isNonNegative()
                || layer.getActive() != null;
    }
}
