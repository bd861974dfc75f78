package org.psd4j.internal.pretrain;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Layer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.node.ObjectNode;
import org.psd4j.internal.io.Json;
import org.psd4j.internal.layer.LayerSpec;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.layer.Wrappers;
import org.psd4j.internal.training.CodeStep;
import org.psd4j.internal.training.DictionaryUpdate;
import org.psd4j.internal.training.RunningSums;

/**
 * What the user asked of a run.
 *
 * @param layers indices and names; empty for all
 * @param dictionary inputs × units, to replace a layer's own before {@code predictorOnly} training
 */
public record Settings(
        int epochs,
        List<Function<Network, Layer>> layers,
        @Nullable IUpdater updater,
        DictionaryUpdate dictionaryUpdate,
        @Nullable INDArray dictionary,
        @Nullable Integer sampleSize,
        @Nullable Integer batchSize,
        @Nullable Integer batchesPerEpoch,
        @Nullable Validation validation,
        @Nullable Checkpoints checkpoints) {

    /** Stops a layer after {@code patience} epochs in a row without a lower loss on this data. */
    public record Validation(Supplier<IteratorData> data, int patience) {}

    public record Checkpoints(Path file, Duration interval, boolean resume) {}

    /** The layers to train, in order, or an error if there are none. */
    public List<PsdRuntime> plan(Network network) {
        List<Layer> chosen =
                layers.stream().map(choice -> choice.apply(network)).toList();
        List<PsdRuntime> plan = trainable(network, chosen);
        if (dictionary != null && plan.size() > 1) {
            throw new IllegalArgumentException(
                    "One dictionary was given for %d layers. Choose one with layers(...).".formatted(plan.size()));
        }
        if (dictionaryUpdate == DictionaryUpdate.RUNNING_SUMS) {
            plan.forEach(layer -> requireRunningSums(layer.spec()));
        }
        return plan;
    }

    /** The chosen layers or, if none is chosen, all PSD layers, without those that are frozen. */
    static List<PsdRuntime> trainable(Network network, List<Layer> chosen) {
        for (Layer layer : chosen) {
            if (PsdRuntime.unwrap(layer).isEmpty()) {
                throw new IllegalArgumentException("Layer \"%s\" is not a PSD layer, so it cannot be pretrained."
                        .formatted(Network.nameOf(layer)));
            }
        }
        List<String> names = chosen.stream().map(Network::nameOf).toList();
        List<PsdRuntime> plan = network.layers().stream()
                .filter(layer ->
                        chosen.isEmpty() || chosen.stream().anyMatch(other -> other.getIndex() == layer.getIndex()))
                .filter(layer -> !Wrappers.isFrozen(layer))
                .flatMap(layer -> PsdRuntime.unwrap(layer).stream())
                .toList();
        if (plan.isEmpty()) {
            throw new IllegalArgumentException(
                    "There is nothing to pretrain: %s no PsdLayer or ConvPsdLayer that is not frozen."
                            .formatted(
                                    names.isEmpty() ? "the network has" : "the chosen layers " + names + " include"));
        }
        return plan;
    }

    private static void requireRunningSums(LayerSpec spec) {
        CodeStep codes = spec.objective().codeStep();
        if (Double.isInfinite(codes.alpha())
                || codes.sparsity().fixedCount().isPresent()
                || codes.sparsity().penalty().norm().groupSize() > 1
                || spec.geometry().isJoint()
                || spec.units() > RunningSums.MOST_UNITS) {
            throw new IllegalArgumentException(
                    ("%s cannot learn by running sums, which need a finite alpha, at most %d units,"
                                    + " and no top-k, groups or crops.")
                            .formatted(spec.label(), RunningSums.MOST_UNITS));
        }
    }

    /** Whether this run starts a layer by estimating the space of its samples. A given dictionary starts it afresh. */
    boolean estimatesSpace(PsdRuntime layer) {
        return layer.needsSpace() || (dictionary != null && layer.spec().estimatesSpace());
    }

    /** The network's whole configuration, less its counters, and a checksum of any dictionary that was given. */
    JsonNode configuration(Network network) {
        ObjectNode tree = (ObjectNode) Json.tree(network.configuration());
        for (String counter : List.of("iterationCount", "epochCount")) {
            tree.findParents(counter).forEach(parent -> ((ObjectNode) parent).remove(counter));
        }
        tree.put("batchesPerEpoch", batchesPerEpoch);
        if (dictionary != null) {
            tree.put("dictionary", Arrays.hashCode(dictionary.dup('c').data().asDouble()));
        }
        return tree;
    }

    /** The settings that decide the result, for telling whether a checkpoint belongs to this run. */
    String fingerprint() {
        return Arrays.asList(
                                epochs,
                                updater,
                                dictionaryUpdate == DictionaryUpdate.NONE,
                                sampleSize,
                                batchSize,
                                validation == null ? null : validation.patience())
                        .toString()
                + (dictionaryUpdate == DictionaryUpdate.RUNNING_SUMS ? " by running sums" : "");
    }
}
