package org.psd4j.internal.pretrain;

import java.util.List;
import java.util.SplittableRandom;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.layer.TrainingSamples;
import org.psd4j.spi.Cluster;
import org.psd4j.spi.Draws;
import org.psd4j.spi.Reservoir;

/** A run's data on a cluster. Reading it changes nothing, so there are no passes to repeat on resuming. */
public record ClusterData(Cluster cluster) implements TrainingData {
    /** Enough steps in a round to outweigh its overhead. */
    private static final int LOCAL_STEPS = 100;

    /** Beyond this, more data makes rounds longer, so the driver's bookkeeping does not grow with it. */
    private static final int MOST_ROUNDS = 64;

    /** Steps that are smaller still cost little less. */
    private static final int LARGEST_BATCH_DIVISOR = 8;

    @Override
    public void requireEnoughFor(Network network, List<PsdRuntime> plan, Settings settings) {
        cluster.inputs(); // counting refuses empty data
    }

    /** Deals the layer's samples into blocks, each of which is one worker's share of one round. */
    @Override
    public StepSequence open(Network network, PsdRuntime layer, Settings settings) {
        Geometry geometry = layer.spec().geometry();
        long available = geometry.codesWholeInputs() ? cluster.inputs() : Long.MAX_VALUE;
        long standard =
                geometry.codesWholeInputs() ? available : (long) layer.spec().defaultSampleSize() * cluster.workers();
        long samples = settings.sampleSize() != null ? Math.min(available, settings.sampleSize()) : standard;
        // Each worker sees a share of an epoch. Smaller batches give it back some of the steps, and the mean takes out
        // their noise.
        int batchSize = settings.batchSize() != null
                ? settings.batchSize()
                : (int) Math.ceil(
                        geometry.samplesPerStep() / Math.min(LARGEST_BATCH_DIVISOR, Math.sqrt(cluster.workers())));
        int workers = (int) Math.max(1, Math.min(cluster.workers(), samples / batchSize));
        long rounds = Math.max(1, Math.min(MOST_ROUNDS, samples / ((long) workers * batchSize * LOCAL_STEPS)));
        Cluster.Blocks blocks = cluster.deal(
                new LayerSampler(network, layer, (double) samples / cluster.inputs()),
                Math.toIntExact(workers * rounds));
        if (blocks.filled().isEmpty()) {
            blocks.close();
            throw new IllegalArgumentException(layer.spec().label() + " drew no samples. Raise sampleSize.");
        }
        return new ClusterRounds(layer, settings, blocks, workers, batchSize);
    }

    @Override
    public String fingerprint() {
        return " on " + cluster.workers() + " workers";
    }

    @Override
    public boolean hasLongSteps() {
        return true;
    }

    @Override
    public long checksum() {
        return cluster.checksum();
    }

    /**
     * Feeds batches forward on a worker. It carries JSON, since DL4J's Java serialisation of a graph loses its inputs.
     */
    private static final class LayerSampler implements Cluster.Sampler {
        private static final long serialVersionUID = 1;

        private final boolean graph;
        private final String configuration;
        private final INDArray parameters;
        private final String name;
        private final double samplesPerInput;
        private transient @Nullable Network network;

        LayerSampler(Network network, PsdRuntime layer, double samplesPerInput) {
            this.graph = network.model() instanceof ComputationGraph;
            this.configuration = network.configuration();
            this.parameters = network.model().params();
            this.name = Network.nameOf(layer);
            this.samplesPerInput = samplesPerInput;
        }

        @Override
        public List<Cluster.Sample> draw(INDArray[] features, long hash) {
            if (network == null) {
                network = Network.restore(graph, configuration, parameters);
            }
            PsdRuntime layer = PsdRuntime.unwrap(network.layer(name)).orElseThrow();
            SplittableRandom random = Draws.at(layer.conf().getSeed(), layer.getIndex(), hash);
            INDArray input = network.inputOf(layer, features);
            int wanted = (int) (samplesPerInput * (double) input.size(0) + random.nextDouble());
            if (wanted == 0) {
                return List.of();
            }
            Reservoir<byte[]> sample = new Reservoir<>(wanted, random);
            new TrainingSamples(layer).offer(input, null, sample, () -> "a batch of the data");
            return sample.items().stream()
                    .map(values -> new Cluster.Sample(random.nextLong(), values))
                    .toList();
        }
    }
}
