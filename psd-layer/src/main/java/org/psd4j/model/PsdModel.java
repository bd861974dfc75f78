package org.psd4j.model;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.impl.ActivationSoftmax;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PsdCoder;
import org.psd4j.PsdKernels;
import org.psd4j.SparseCodes;
import org.psd4j.SpectrogramLayer;
import org.psd4j.internal.io.Archive;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.layer.Network;
import org.psd4j.spi.AtomicFile;
import org.psd4j.spi.Series;

/**
 * A finished network with its preprocessing, class names and provenance. It takes raw samples, is immutable, and may be
 * called from many threads at once. Its file is a zip that DL4J's {@code ModelSerializer} opens too.
 *
 * <pre>{@code
 * PsdModel.builder(net, Preprocessing.none(1, 28, 28)).classNames(names).build().save(file);
 * List<String> classes = PsdModel.load(file).predict(images);
 * }</pre>
 */
public final class PsdModel {
    private final ModelNetwork layers;
    private final Manifest manifest;

    private PsdModel(Model network, Manifest manifest) {
        this.layers = new ModelNetwork(network);
        this.manifest = manifest;
    }

    /**
     * Starts a model from a {@code MultiLayerNetwork}, or a {@code ComputationGraph} with one input.
     *
     * @return a builder, which copies the network when it builds
     */
    public static Builder builder(Model network, Preprocessing preprocessing) {
        return new Builder(network, preprocessing);
    }

    /**
     * Starts a model from a file that DL4J's {@code ModelSerializer} wrote. Any normaliser in the file becomes the
     * model's preprocessing, so the model takes raw samples.
     *
     * @param shape of one sample, such as (784) or (1, 28, 28)
     * @return a builder
     * @throws IOException if the file cannot be read, or is damaged
     * @throws IllegalArgumentException as {@link Preprocessing#of} does
     */
    public static Builder fromDl4j(Path file, int... shape) throws IOException {
        try (Archive archive = Archive.of(file, "DL4J model");
                MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            if (archive.has(ModelFile.MANIFEST)) {
                throw new IOException(file + " is a psd4j model, with its own preprocessing. Use PsdModel.load.");
            }
            return new Builder(ModelFile.network(archive), Dl4jNormalizers.read(archive, shape));
        }
    }

    /**
     * Reads a model file.
     *
     * @return the model
     * @throws IOException if it cannot be read, is damaged, or has a newer format
     */
    public static PsdModel load(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new NoSuchFileException(file.toString(), null, "there is no such model file");
        }
        return read(Archive.of(file, ModelFile.KIND));
    }

    /**
     * Reads a model, and leaves the stream open.
     *
     * @return the model
     * @throws IOException if it cannot be read, is damaged, or has a newer format
     */
    public static PsdModel load(InputStream in) throws IOException {
        return read(Archive.of(in, ModelFile.KIND));
    }

    private static PsdModel read(Archive archive) throws IOException {
        PsdKernels.warmUp();
        NeuralNetConfiguration.mapper(); // DL4J's JSON starts meanwhile
        try (archive;
                MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            ModelFile file = ModelFile.read(archive);
            return new PsdModel(file.network(), file.manifest());
        }
    }

    /**
     * Writes the file whole or not at all.
     *
     * @throws IOException if it cannot be written
     */
    public void save(Path file) throws IOException {
        AtomicFile.write(file, partial -> {
            try (OutputStream out = Files.newOutputStream(partial)) {
                save(out);
            }
        });
    }

    /**
     * Writes the model's file to a stream, and leaves the stream open.
     *
     * @throws IOException if the stream fails
     */
    public void save(OutputStream out) throws IOException {
        new ModelFile(network(), manifest).write(out);
    }

    /**
     * Computes what the output layer sees or, if there is none, the network's output.
     *
     * @param raw [samples, shape...] or [samples, width], in the units of the training data
     * @return [samples, features]
     * @throws IllegalArgumentException if the samples have another shape, or hold infinity or unfilled NaN
     */
    public INDArray features(INDArray raw) {
        return byLength(raw, batch -> layers.features(input(batch)));
    }

    private INDArray byLength(INDArray raw, UnaryOperator<INDArray> function) {
        return preprocessing().isPadded(raw) ? Series.byLength(raw, function) : function.apply(raw);
    }

    /**
     * Computes the features that result when the last PSD layer of each path finds its codes in the given way.
     *
     * @param raw [samples, shape...] or [samples, width], in the units of the training data
     * @return [samples, features]
     * @throws IllegalArgumentException if the samples have another shape, or hold infinity or unfilled NaN
     */
    public INDArray features(INDArray raw, Inference inference) {
        return inference == Inference.PREDICTOR ? features(raw) : layers.features(input(raw), inference);
    }

    /**
     * Computes the last PSD layer's signed codes, before any rectifying or pooling.
     *
     * @param raw [samples, shape...] or [samples, width], in the units of the training data
     * @return [samples, units], or [samples, units, height, width] for a convolutional layer
     * @throws IllegalArgumentException if the samples have another shape, or hold infinity or unfilled NaN
     * @throws IllegalStateException if the model has no PSD layer
     */
    public INDArray codes(INDArray raw, Inference inference) {
        return inference.codes(coder(), coderInput(raw));
    }

    /**
     * Gives access to the last PSD layer's dictionary and solvers.
     *
     * @return a coder that takes that layer's own input
     * @throws IllegalStateException if the model has no PSD layer
     */
    public PsdCoder coder() {
        return layers.coderOf(layers.lastPsdLayer());
    }

    /** {@return whether {@link #reconstruct} works: whether the only PSD layer is dense and on the (whitened) input} */
    public boolean canReconstruct() {
        return layers.psdLayers().size() == 1
                && layers.lastPsdLayer().spec().geometry().codesWholeInputs()
                && frontEnd().isEmpty()
                && (raisesAlarms() || !layers.master().isUpper(layers.lastPsdLayer()));
    }

    /** {@return the spectrogram that the network starts with, if it does} */
    public Optional<SpectrogramLayer> frontEnd() {
        return AnomalyNetwork.frontEnd(layers.master()).map(layer -> (SpectrogramLayer) layer.clone());
    }

    /** Returns the rows that an anomaly model with a front end scores. */
    INDArray spectra(INDArray raw) {
        return byLength(raw, batch -> layers.inputOf(AnomalyNetwork.whitening(layers.master()), input(batch)));
    }

    /** {@return whether this is an anomaly model, which an {@link AnomalyScorer} takes} */
    public boolean raisesAlarms() {
        return manifest.alarms() != null;
    }

    /** {@return how an anomaly model's scores raise alarms, or nothing for any other model} */
    public Optional<AlarmRule> alarmRule() {
        return Optional.ofNullable(manifest.alarms()).map(AlarmRule.Saved::rule);
    }

    AnomalyNetwork anomalyNetwork() {
        if (input() instanceof Input.Image) {
            throw new IllegalStateException("This anomaly model is for images. Score them with an ImageScorer.");
        }
        return layers.anomalyNetwork(preprocessing().shape()[0]);
    }

    /**
     * Rebuilds samples from their codes.
     *
     * @param codes [samples, units], as {@link #codes} gives them
     * @param raw the samples whose codes they are
     * @return the rebuilt samples, in the shape and units of {@code raw}
     * @throws IllegalStateException unless the model {@link #canReconstruct}
     */
    public INDArray reconstruct(INDArray codes, INDArray raw) {
        requireReconstruction();
        return inUnitsOf(raw, coder().reconstruct(codes));
    }

    /**
     * Scores each class. The highest score wins.
     *
     * @param raw [samples, shape...] or [samples, width], in the units of the training data
     * @return [samples, classes]
     * @throws IllegalArgumentException if the samples have another shape, or hold infinity or unfilled NaN
     * @throws IllegalStateException if the model has no classifier
     */
    public INDArray scores(INDArray raw) {
        if (classNames().isEmpty()) {
            throw new IllegalStateException("This model has no classifier: it was trained without labels.");
        }
        return byLength(raw, batch -> layers.output(input(batch)));
    }

    /**
     * Classifies samples.
     *
     * @param raw [samples, shape...] or [samples, width], in the units of the training data
     * @return the name of each sample's class
     * @throws IllegalArgumentException if the samples have another shape, or hold infinity or unfilled NaN
     * @throws IllegalStateException if the model has no classifier
     */
    public List<String> predict(INDArray raw) {
        return Arrays.stream(scores(raw).argMax(1).toIntVector())
                .mapToObj(classNames()::get)
                .toList();
    }

    /** {@return whether scores are probabilities, and not margins} */
    public boolean scoresAreProbabilities() {
        return layers.master()
                .head()
                .map(head -> head.conf().getLayer())
                .filter(conf -> conf instanceof FeedForwardLayer output
                        && output.getActivationFn() instanceof ActivationSoftmax)
                .isPresent();
    }

    /** {@return a copy of the network, which takes {@link Preprocessing#apply preprocessed} input, flat for alarms} */
    public Model network() {
        return layers.copy();
    }

    /** {@return the way from raw samples to the network's input} */
    public Preprocessing preprocessing() {
        return manifest.preprocessing();
    }

    /** {@return the kind and size of the samples that the model takes, and how its training data was read} */
    public Input input() {
        return manifest.input();
    }

    /** {@return the classes in the order of the scores; none if there is no classifier} */
    public List<String> classNames() {
        return List.copyOf(manifest.classNames());
    }

    /** {@return the roles of the training table's columns, if the model was trained on a table} */
    public Optional<Columns> columns() {
        return Optional.ofNullable(manifest.columns());
    }

    /** {@return the range of the training samples' anomaly scores, if it was recorded} */
    public Optional<UsualRange> usualRange() {
        return Optional.ofNullable(manifest.usualRange());
    }

    /** {@return where the model came from: its data, seed, settings and library version} */
    public Map<String, String> provenance() {
        return Collections.unmodifiableMap(manifest.provenance());
    }

    /**
     * Returns the last PSD layer's codes as indices and values. Those of a top-k layer are never written out in full.
     *
     * @return a row for each sample or, from a convolutional layer, for each position of each image
     */
    public SparseCodes sparseCodes(INDArray raw, Inference inference) {
        return sparseCodes(raw, inference, Integer.MAX_VALUE);
    }

    /** {@return the same, cut to each row's largest values before any {@link Inference#REFIT refit}} */
    public SparseCodes sparseCodes(INDArray raw, Inference inference, int most) {
        return inference.sparseCodes(coder(), coderInput(raw), most);
    }

    /**
     * Rebuilds samples from their sparse codes.
     *
     * @return an array of the shape and in the units of {@code raw}
     * @throws IllegalStateException unless the model {@link #canReconstruct}
     */
    public INDArray reconstruct(SparseCodes codes, INDArray raw) {
        requireReconstruction();
        return inUnitsOf(raw, coder().reconstruct(codes));
    }

    private INDArray inUnitsOf(INDArray raw, INDArray rebuilt) {
        return preprocessing()
                .invert(raisesAlarms() ? anomalyNetwork().unwhiten(rebuilt) : rebuilt, raw)
                .reshape(raw.shape());
    }

    private void requireReconstruction() {
        if (!canReconstruct()) {
            throw new IllegalStateException("Only a model with one dense PSD layer can reconstruct its input.");
        }
    }

    ModelNetwork layers() {
        return layers;
    }

    private INDArray coderInput(INDArray raw) {
        return layers.inputOf(layers.lastPsdLayer(), input(raw));
    }

    /** What the network is given. An anomaly model's takes a window as one flat row. */
    INDArray input(INDArray raw) {
        INDArray input = preprocessing().apply(raw);
        Kernels kernels = Kernels.forType(input.dataType());
        if (!kernels.memory()
                .scoped(() -> Double.isFinite(kernels.arrays().samples(input).sum()))) {
            throw new IllegalArgumentException("The samples hold NaN or infinity.");
        }
        if (!raisesAlarms() || input() instanceof Input.Image || frontEnd().isPresent()) {
            return input;
        }
        int[] shape = preprocessing().shape();
        if (Preprocessing.hasTime(shape) && input.size(2) != shape[1]) {
            throw new IllegalArgumentException(
                    "The model scores windows of %d rows, but got %d.".formatted(shape[1], input.size(2)));
        }
        return input.reshape('c', input.size(0), -1);
    }

    /** Builds a {@link PsdModel} around a copy of the network. */
    public static final class Builder {
        private final Network network;
        private Preprocessing preprocessing;
        private Manifest.@Nullable Cells cells;
        private final Map<String, String> provenance = new LinkedHashMap<>();
        private @Nullable List<String> classNames;
        private @Nullable Columns columns;
        private @Nullable UsualRange usualRange;
        private AlarmRule.@Nullable Saved alarms;

        private Builder(Model network, Preprocessing preprocessing) {
            this.network = Network.of(network);
            this.preprocessing = preprocessing;
            provenance.put(
                    "psd4j",
                    Objects.requireNonNullElse(PsdModel.class.getPackage().getImplementationVersion(), "unpackaged"));
            provenance.put(
                    "seed", Long.toString(this.network.layers().get(0).conf().getSeed()));
        }

        /**
         * Gives one name to each output. They are "0", "1" and so on by default.
         *
         * @return this builder
         */
        public Builder classNames(List<String> names) {
            classNames = List.copyOf(names);
            return this;
        }

        /**
         * Records how the training samples were read, so that later data is read alike. The length and hop of series or
         * windows replace those of the preprocessing.
         *
         * @return this builder
         * @throws IllegalArgumentException if the preprocessing takes other samples, or has no values to fill in where
         *     the input allows missing ones
         */
        public Builder input(Input input) {
            if (input.reading().missing() != Input.MissingPolicy.REFUSE
                    && preprocessing.fillValues().isEmpty()) {
                throw new IllegalArgumentException(
                        "The input allows missing values, so its preprocessing needs `withFillValues(...)`.");
            }
            preprocessing = preprocessing.takingIn(input);
            columns = input.reading().columns();
            cells = Manifest.Cells.of(input.reading());
            return this;
        }

        /**
         * Records the roles of the training table's columns, by which later tables are read.
         *
         * @return this builder
         */
        public Builder columns(Columns columns) {
            this.columns = columns;
            return this;
        }

        /**
         * Records the range of the training samples' anomaly scores.
         *
         * @return this builder
         */
        public Builder usualRange(UsualRange range) {
            usualRange = range;
            return this;
        }

        /**
         * Makes this an anomaly model, with a threshold that this share of the healthy scores exceeds.
         *
         * @param healthyScores of samples that training did not see; with none, no alarm is ever raised
         * @return this builder
         * @throws IllegalArgumentException unless the rate is between 0 and 1, and {@link #alarms(AlarmRule)} takes
         *     the network
         */
        public Builder alarms(double falseAlarms, double... healthyScores) {
            return alarms(AlarmRule.of(falseAlarms).calibratedOn(healthyScores));
        }

        /**
         * Makes this an anomaly model. For images, the network's output is a map of how unusual each place is.
         *
         * @return this builder
         * @throws IllegalArgumentException if the samples are not images, and the network is not a linear {@code
         *     DenseLayer} with one more output than inputs, followed by a {@code PsdLayer}
         */
        public Builder alarms(AlarmRule rule) {
            if (!(preprocessing.input() instanceof Input.Image)) {
                AnomalyNetwork.require(network);
            }
            alarms = rule.saved();
            return this;
        }

        /**
         * Records a fact about the model's making, such as its data.
         *
         * @return this builder
         */
        public Builder provenance(String key, String value) {
            provenance.put(key, value);
            return this;
        }

        /**
         * Finishes the model.
         *
         * @return a model that later changes to the network do not affect
         * @throws IllegalArgumentException unless there is one class name for each output
         */
        public PsdModel build() {
            int outputs = network.head()
                    .map(head -> head.conf().getLayer() instanceof FeedForwardLayer output ? (int) output.getNOut() : 0)
                    .orElse(0);
            List<String> names = classNames != null
                    ? classNames
                    : IntStream.range(0, outputs).mapToObj(Integer::toString).toList();
            if (names.size() != outputs) {
                throw new IllegalArgumentException(
                        "The network has %d classes, but %d names were given.".formatted(outputs, names.size()));
            }
            if (cells != null && cells.ignoreMissing() && alarms == null) {
                throw new IllegalArgumentException(
                        "`missing(Missing.IGNORE)` needs an anomaly model. Use `missing(Missing.MEAN)`.");
            }
            boolean graph = network.model() instanceof ComputationGraph;
            Manifest manifest = new Manifest(
                    Manifest.versionFor(network, preprocessing, cells, alarms),
                    graph,
                    preprocessing,
                    names,
                    columns,
                    cells,
                    usualRange,
                    alarms,
                    new LinkedHashMap<>(provenance));
            return new PsdModel(ModelNetwork.copy(network.model()), manifest);
        }
    }
}
