package org.psd4j.zoo;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.zoo.ModelMetaData;
import org.deeplearning4j.zoo.PretrainedType;
import org.deeplearning4j.zoo.ZooModel;
import org.deeplearning4j.zoo.ZooType;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.psd4j.SpectrogramLayer;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.zoo.internal.DefectLayers;
import org.psd4j.zoo.internal.DenseRecipe;
import org.psd4j.zoo.internal.MultiPath;
import org.psd4j.zoo.internal.NetworkLayers;
import org.psd4j.zoo.internal.Overrides;
import org.psd4j.zoo.internal.Stacks;

/**
 * An {@link Architecture} for a given input size and class count, as a DL4J zoo model.
 *
 * <pre>{@code
 * PsdZooModel model = PsdZooModel.builder(Architecture.TWO_STAGE).classes(12).build();
 * MultiLayerNetwork net = (MultiLayerNetwork) model.initPretrained();
 * }</pre>
 */
@SuppressWarnings("unchecked") // DL4J declares <M extends Model> M init()
public final class PsdZooModel extends ZooModel<MultiLayerNetwork> {
    /** These settings of a layer, named as in its JSON, affect further training but not what its weights compute. */
    private static final Set<String> TRAINING_SETTINGS = Set.of("lambda", "density", "alpha", "iupdater");

    private static final String CLASSIFIER = "classifier";

    private final Architecture architecture;
    private final int classes;
    private final long seed;
    private final Overrides overrides;
    private final @Nullable IUpdater updater;
    private int[] shape;

    private PsdZooModel(Builder builder) {
        architecture = builder.architecture;
        shape = builder.shape.clone();
        classes = builder.classes;
        seed = builder.seed;
        updater = builder.updater;

        Preprocessing.none(shape); // checks it
        overrides = builder.samples != null && architecture == Architecture.DENSE
                ? DenseRecipe.complete(builder.overrides, Arrays.stream(shape).reduce(1, Math::multiplyExact))
                : builder.overrides;
        if (architecture != Architecture.SIGNAL) {
            overrides.refuse(architecture.toString(), Overrides.SPECTROGRAM);
        }
        // With a split rectifier each unit has two outputs, and DL4J counts those in an int.
        if (overrides.units(1) > Integer.MAX_VALUE / 2) {
            throw new IllegalArgumentException("units must be below 2^30, but got " + overrides.units(1) + ".");
        }
        if (classes < 0 || classes == 1) {
            throw new IllegalArgumentException(
                    "classes must be 0, for features only, or at least 2, but got " + classes + ".");
        }
    }

    public static Builder builder(Architecture architecture) {
        return new Builder(architecture);
    }

    /**
     * {@return an untrained network}
     *
     * @throws IllegalArgumentException if a setting is invalid, or does not suit the architecture or the input shape
     * @throws IllegalStateException if the architecture is a graph
     */
    @Override
    public MultiLayerNetwork init() {
        MultiLayerNetwork network = new MultiLayerNetwork(conf());
        network.init();
        return network;
    }

    /**
     * {@return the network's configuration, which allocates no parameters}
     *
     * @throws IllegalArgumentException if a setting is invalid, or does not suit the architecture or the input shape
     * @throws IllegalStateException if the architecture is a graph
     */
    public MultiLayerConfiguration conf() {
        List<Layer> layers = new ArrayList<>(architecture.layers(shape, overrides, classes > 0));
        if (classes > 0) {
            layers.add(classifier());
        }
        return Stacks.conf(defaults(), shape, layers);
    }

    /**
     * {@return an untrained graph}
     *
     * @throws IllegalArgumentException if a setting is invalid, or does not suit the architecture or the input shape
     * @throws IllegalStateException unless the {@link #modelType} is a graph
     */
    public ComputationGraph initGraph() {
        ComputationGraph graph = new ComputationGraph(graphConf());
        graph.init();
        return graph;
    }

    /**
     * {@return the graph's configuration, which allocates no parameters}
     *
     * @throws IllegalArgumentException if a setting is invalid, or does not suit the architecture or the input shape
     * @throws IllegalStateException unless the {@link #modelType} is a graph
     */
    public ComputationGraphConfiguration graphConf() {
        if (!isGraph()) {
            throw new IllegalStateException("The " + architecture + " architecture is a list of layers. Call init().");
        }
        architecture.requireSuits(shape);
        if (architecture == Architecture.ANOMALY && classes > 0) {
            throw new IllegalArgumentException("The anomaly architecture scores images, and has no classes.");
        }
        ComputationGraphConfiguration.GraphBuilder graph =
                defaults().graphBuilder().addInputs("image").setInputTypes(Stacks.inputType(shape));
        String features = architecture == Architecture.ANOMALY
                ? DefectLayers.addTo(graph, "image", shape, overrides)
                : MultiPath.addTo(graph, "image", shape[0], overrides);
        if (classes > 0) {
            graph.addLayer(CLASSIFIER, classifier(), features);
        }
        return graph.setOutputs(classes > 0 ? CLASSIFIER : features).build();
    }

    private boolean isGraph() {
        return architecture.isGraph() || (architecture == Architecture.ANOMALY && shape.length == 3);
    }

    private OutputLayer classifier() {
        return new OutputLayer.Builder()
                .name(CLASSIFIER)
                .nOut(classes)
                .activation(Activation.SOFTMAX)
                .build();
    }

    private NeuralNetConfiguration.Builder defaults() {
        NeuralNetConfiguration.Builder defaults = new NeuralNetConfiguration.Builder().seed(seed);
        return updater == null ? defaults : defaults.updater(updater);
    }

    /**
     * Loads the architecture's usual weights, as {@link #initPretrained(PretrainedType)} does.
     *
     * @return a {@code ComputationGraph} or a {@code MultiLayerNetwork}, as {@link #modelType} says
     * @throws IOException if the weights are damaged
     */
    @Override
    public Model initPretrained() throws IOException {
        return isGraph() ? withWeights(initGraph(), PretrainedType.IMAGENET) : initPretrained(PretrainedType.IMAGENET);
    }

    /**
     * Loads the zoo's weights, which suit any height and width. The output layer is new, unless the weights have one
     * for as many classes.
     *
     * @return the network with those weights
     * @throws UnsupportedOperationException if the zoo has no such weights for this architecture
     * @throws IllegalStateException if the channels, units, kernel or encoder are not those of the weights
     * @throws IOException if the weights are damaged
     */
    @Override
    public MultiLayerNetwork initPretrained(PretrainedType type) throws IOException {
        return withWeights(init(), type);
    }

    private <T extends Model> T withWeights(T network, PretrainedType type) throws IOException {
        Pretrained weights = weights(type)
                .orElseThrow(() -> new UnsupportedOperationException(
                        "The zoo has no %s weights for %s.".formatted(type, architecture)));
        PsdModel trained = weights.load();
        requireSameFeatures(weights, trained.preprocessing().shape()[0]);
        var source = NetworkLayers.layersOf(trained.network());
        var target = NetworkLayers.layersOf(network);
        boolean newHead = classes > 0
                && !trained.classNames().isEmpty()
                && trained.classNames().size() != classes;
        int layers = Math.min(source.size(), target.size()) - (newHead ? 1 : 0);
        for (int index = 0; index < layers; index++) {
            if (source.get(index).numParams() > 0) {
                target.get(index).setParams(source.get(index).params());
            }
        }
        return network;
    }

    /**
     * The weights were trained in the architecture's standard layers. Every setting of those is compared, so that one
     * which is added later is compared too.
     */
    private void requireSameFeatures(Pretrained weights, int channels) {
        List<Layer> own = layers();
        Builder standard = builder(architecture).inputShape(channels, shape[1], shape[2]);
        List<Layer> expected = standard.build().layers();
        ObjectMapper json = NeuralNetConfiguration.mapper();
        for (int index = 0; index < expected.size(); index++) {
            JsonNode wanted = json.valueToTree(expected.get(index));
            JsonNode found = json.valueToTree(own.get(index));
            Set<String> settings = new LinkedHashSet<>();
            wanted.fieldNames().forEachRemaining(settings::add);
            found.fieldNames().forEachRemaining(settings::add); // some are left out at their defaults
            for (String setting : settings) {
                if (!TRAINING_SETTINGS.contains(setting)
                        && !wanted.path(setting).equals(found.path(setting))) {
                    throw new IllegalStateException(
                            ("The weights of %s need %s = %s in layer %d, but this network has %s."
                                            + " Leave that setting at its default, or call init() and pretrain.")
                                    .formatted(weights, setting, wanted.path(setting), index, found.path(setting)));
                }
            }
        }
    }

    private List<Layer> layers() {
        return isGraph() ? NetworkLayers.configured(graphConf()) : NetworkLayers.configured(conf());
    }

    @Override
    public @Nullable String pretrainedUrl(PretrainedType type) {
        return weights(type).map(weights -> weights.location().toString()).orElse(null);
    }

    @Override
    public long pretrainedChecksum(PretrainedType type) {
        return weights(type).map(Pretrained::checksum).orElse(0L);
    }

    @Override
    public void setInputShape(int[][] inputShape) {
        shape = Preprocessing.none(inputShape[0]).shape();
    }

    @Override
    @SuppressWarnings("deprecation") // but still abstract
    public ModelMetaData metaData() {
        return new ModelMetaData(new int[][] {shape.clone()}, 1, ZooType.CNN);
    }

    @Override
    public Class<? extends Model> modelType() {
        return isGraph() ? ComputationGraph.class : MultiLayerNetwork.class;
    }

    /** DL4J's call without arguments asks for IMAGENET, so that stands for an architecture's usual weights. */
    private Optional<Pretrained> weights(PretrainedType type) {
        return Arrays.stream(Pretrained.values())
                .filter(weights -> weights.architecture() == architecture)
                .filter(weights -> type == PretrainedType.IMAGENET
                        || (type == PretrainedType.MNIST && weights == Pretrained.MNIST))
                .findFirst();
    }

    /** Builds a {@link PsdZooModel}. Units, λ, density and encoder are those of the last stage. */
    public static final class Builder {
        private final Architecture architecture;
        private int[] shape;
        private int classes;
        private long seed = 1;
        private Overrides overrides = Overrides.NONE;
        private @Nullable Integer samples;
        private @Nullable IUpdater updater;

        private Builder(Architecture architecture) {
            this.architecture = architecture;
            shape = switch (architecture) {
                case DENSE, ANOMALY -> new int[] {784};
                case ONE_STAGE, TWO_STAGE -> new int[] {1, 143, 143};
                case SIGNAL -> new int[] {1, 128};
                case SMALL_IMAGE -> new int[] {1, 28, 28};
                case SMALL_COLOUR -> new int[] {3, 32, 32};
                case MULTI_PATH -> new int[] {3, 143, 143};
            };
        }

        /**
         * A width; channels and time; or channels, height and width. The default is that of the architecture's
         * pretrained weights.
         */
        public Builder inputShape(int... shape) {
            this.shape = shape.clone();
            return this;
        }

        /** Adds a softmax output layer. With none, the default, the network ends at its features. */
        public Builder classes(int classes) {
            this.classes = classes;
            return this;
        }

        public Builder seed(long seed) {
            this.seed = seed;
            return this;
        }

        /** The network's updater; DL4J's default if not given. */
        public Builder updater(IUpdater updater) {
            this.updater = updater;
            return this;
        }

        public Builder units(int units) {
            return with(Overrides.UNITS, units);
        }

        /** The side of the first stage's filters. */
        public Builder kernel(int kernel) {
            return with(Overrides.KERNEL, kernel);
        }

        public Builder lambda(double lambda) {
            return with(Overrides.LAMBDA, lambda);
        }

        public Builder density(double density) {
            return with(Overrides.DENSITY, density);
        }

        /** The mean number of non-zero units: a density, given as a count. */
        public Builder active(double active) {
            return with(Overrides.ACTIVE, active);
        }

        /** The weight of the prediction term, in every stage. */
        public Builder alpha(double alpha) {
            return with(Overrides.ALPHA, alpha);
        }

        public Builder encoder(Encoder encoder) {
            return with(Overrides.ENCODER, encoder);
        }

        /** How many times a threshold or top-k predictor runs. */
        public Builder rounds(int rounds) {
            return with(Overrides.ROUNDS, rounds);
        }

        /** Puts a spectrogram before the signal architecture, whose filters then slide over its frames. */
        public Builder spectrogram(SpectrogramLayer frontEnd) {
            return with(Overrides.SPECTROGRAM, frontEnd);
        }

        /** Whether codes are kept from going below zero. */
        public Builder nonNegative(boolean nonNegative) {
            return with(Overrides.NON_NEGATIVE, nonNegative);
        }

        /**
         * Chooses whatever is not given to suit this many training samples, as {@code psd train} does. Unlike the other
         * defaults, these choices may improve from one release to the next.
         */
        public Builder suitedTo(int samples) {
            this.samples = samples;
            return this;
        }

        /**
         * {@return the zoo model}
         *
         * @throws IllegalArgumentException if the input shape, or the number of units or classes, is invalid
         */
        public PsdZooModel build() {
            return new PsdZooModel(this);
        }

        private <T> Builder with(Overrides.Setting<T> setting, T value) {
            overrides = overrides.with(setting, value);
            return this;
        }
    }
}
