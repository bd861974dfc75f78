package org.psd4j.internal.pretrain;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.training.Statistics;

/** Where a run stands. With the parameters and the updater's state, this is a checkpoint; its fields are the JSON. */
final class Progress {
    static final int FORMAT_VERSION = 2;

    int formatVersion = FORMAT_VERSION;
    /** Tells this run's network and settings from any other's. */
    String run = "";

    int passes;
    long dataChecksum;
    int iterations;
    int epochsDone;
    List<Summary> finished = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    /** Absent between layers. */
    @Nullable
    LayerProgress layer;

    /** Where the layer in training stands. */
    static final class LayerProgress {
        int epoch;
        long step;
        long stepsPerEpoch;
        int steps;

        /** The most samples that any step has had. Version 1 lacks it. */
        int fullBatch;

        /** The warm start of the next step's bound on the curvature. Version 1 lacks it. */
        double[] direction = {};

        @JsonProperty("silence")
        long[] samplesSinceActive = {};

        Statistics statistics = new Statistics(0, 0);

        /** The epoch with the lowest validation loss. */
        @Nullable
        Summary best;
        /** Validation losses are all measured with this λ, since they could not be compared otherwise. */
        double validationLambda;
    }
}
