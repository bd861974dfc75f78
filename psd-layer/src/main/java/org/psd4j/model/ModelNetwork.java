package org.psd4j.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PsdCoder;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.spi.Graphs;

/** Runs a finished network from many threads at once, and finds its PSD layers and their coders. */
final class ModelNetwork {
    private final Network master;
    private final List<PsdRuntime> psdLayers;

    /** DL4J's networks serve one call at a time, so each caller borrows one. They share their parameters. */
    private final Queue<Network> idle = new ConcurrentLinkedQueue<>();

    /** Made on first use, since a model need not have a PSD layer. */
    private final Map<String, PsdCoder> coders = new ConcurrentHashMap<>();

    private @Nullable AnomalyNetwork anomalyNetwork;

    ModelNetwork(Model network) {
        master = Network.of(network);
        psdLayers = master.layers().stream()
                .flatMap(layer -> PsdRuntime.unwrap(layer).stream())
                .toList();
    }

    /** The network itself, for reading its settings. It must never be run. */
    Network master() {
        return master;
    }

    List<PsdRuntime> psdLayers() {
        return psdLayers;
    }

    PsdRuntime lastPsdLayer() {
        if (psdLayers.isEmpty()) {
            throw new IllegalStateException("This model has no PSD layer.");
        }
        return psdLayers.get(psdLayers.size() - 1);
    }

    PsdCoder coderOf(PsdRuntime layer) {
        return coders.computeIfAbsent(Network.nameOf(layer), name -> {
            synchronized (master) {
                return PsdCoder.of(master.model(), name);
            }
        });
    }

    synchronized AnomalyNetwork anomalyNetwork(int features) {
        if (anomalyNetwork == null) {
            anomalyNetwork = new AnomalyNetwork(
                    master,
                    coderOf(lastPsdLayer()),
                    AnomalyNetwork.frontEnd(master)
                            .map(layer -> features * layer.bands())
                            .orElse(features));
        }
        return anomalyNetwork;
    }

    INDArray output(INDArray input) {
        return run(input, Network::output);
    }

    INDArray inputOf(Layer layer, INDArray input) {
        return run(input, (network, typed) -> network.inputOf(layer, new INDArray[] {typed}));
    }

    /** Returns what the output layer sees or, if there is none, the output. */
    INDArray features(INDArray input) {
        INDArray features = run(
                input,
                (network, typed) -> network.head()
                        .map(head -> network.inputOf(head, new INDArray[] {typed}))
                        .orElseGet(() -> network.output(typed)));
        return features.reshape('c', features.size(0), -1);
    }

    /** The same, when the last PSD layer of each path finds its codes in the given way. */
    INDArray features(INDArray input, Inference inference) {
        INDArray features = run(input, (network, typed) -> {
            Map<String, INDArray> outputs = new HashMap<>();
            for (PsdRuntime layer : lastOfEachPath()) {
                INDArray below = network.inputOf(layer, new INDArray[] {typed});
                outputs.put(Network.nameOf(layer), layer.outputFor(below, inference.codes(coderOf(layer), below)));
            }
            return network.featuresFrom(outputs, typed);
        });
        return features.reshape('c', features.size(0), -1);
    }

    Model copy() {
        synchronized (master) {
            return copy(master.model());
        }
    }

    static Model copy(Model network) {
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return network instanceof ComputationGraph graph
                    ? Graphs.copy(graph)
                    : ((MultiLayerNetwork) network).clone();
        }
    }

    private List<PsdRuntime> lastOfEachPath() {
        String last = Network.nameOf(lastPsdLayer());
        return psdLayers.stream()
                .filter(layer -> Network.nameOf(layer).equals(last)
                        || psdLayers.stream().noneMatch(upper -> master.feeds(layer, upper)))
                .toList();
    }

    private INDArray run(INDArray input, BiFunction<Network, INDArray, INDArray> pass) {
        Network network = idle.poll();
        if (network == null) {
            synchronized (master) {
                network = master.sharingParameters();
            }
        }
        INDArray result =
                pass.apply(network, input.castTo(network.model().params().dataType()));
        idle.add(network); // one that threw may be in any state, and is dropped
        return result;
    }
}
