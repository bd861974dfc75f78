package org.psd4j;

import java.util.Collection;
import java.util.Locale;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.ParamInitializer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.conf.memory.LayerMemoryReport;
import org.deeplearning4j.nn.weights.IWeightInit;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.AdaGrad;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.shade.jackson.annotation.JsonInclude;
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.GroupNorm;
import org.psd4j.internal.kernel.Norm;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.internal.layer.LayerSpec;
import org.psd4j.internal.layer.Param;
import org.psd4j.internal.layer.PsdParamInitializer;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.predictor.PositivePart;
import org.psd4j.internal.predictor.Predictor;
import org.psd4j.internal.predictor.Rounds;
import org.psd4j.internal.predictor.SmoothPredictor;
import org.psd4j.internal.predictor.SoftThreshold;
import org.psd4j.internal.predictor.TopK;
import org.psd4j.internal.stage.ContrastNormalization;
import org.psd4j.internal.stage.Rectification;
import org.psd4j.internal.training.CodeStep;
import org.psd4j.internal.training.DensityControl;
import org.psd4j.internal.training.FixedSupport;
import org.psd4j.internal.training.LambdaControl;
import org.psd4j.internal.training.Objective;
import org.psd4j.internal.training.Penalised;
import org.psd4j.internal.training.Sparsity;
import org.psd4j.options.Encoder;
import org.psd4j.options.Groups;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.solver.SparseSolver;
import org.psd4j.solver.internal.Stopping;

/**
 * What {@link PsdLayer}, {@link ConvPsdLayer} and {@link Conv1dPsdLayer} share. Pretraining minimises, over codes z and
 * all parameters,
 *
 * <pre>‖y − Bz‖² + λ‖z‖₁ + α‖z − F(y)‖²</pre>
 *
 * where B is a dictionary with unit columns and F(y) = g ⊙ tanh(Wy + d) is the forward pass (Kavukcuoglu, Ranzato and
 * LeCun, 2008). The parameter keys are {@code W}, {@code b}, {@code gain} and {@code dictionary}.
 */
public abstract class BasePsdLayer extends FeedForwardLayer {
    private static final long serialVersionUID = 1;
    private static final double DEFAULT_TOLERANCE = 1e-3;
    private static final int DEFAULT_MAX_ITERATIONS = 50;
    private static final double DEFAULT_WHITENING_FLOOR = 0.1;

    /** One idle neighbourhood silences all of its units, so a map explains little unless most of them are active. */
    private static final double MAP_DENSITY = 0.6;

    /** The time to whiten grows with the cube of a sample's length, and is some minutes at this one. */
    private static final int MOST_WHITENED = 4096;

    private Encoder encoder = Encoder.TANH;
    private Rectifier rectifier = Rectifier.NONE;
    private @Nullable Double lambda;
    private @Nullable Double density;
    private double alpha = 1;
    private double tolerance = DEFAULT_TOLERANCE;
    private int maxIterations = DEFAULT_MAX_ITERATIONS;

    // These are left out of the JSON at their defaults, so that such a model stays in an older format.
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private @Nullable Integer active;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private boolean nonNegative;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private boolean whiten;

    @JsonProperty("whiteningFloor")
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private @Nullable Double ownWhiteningFloor;

    @JsonProperty("rounds")
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private @Nullable Integer severalRounds;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    private double @Nullable [] atomWeights;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private double ridge;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    private @Nullable Groups groups;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private boolean nonNegativeAtoms;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private boolean gaps;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private boolean groupLengths;

    @JsonProperty
    private boolean ownWeightInit;

    /** False in networks saved by 0.1.0, whose updater state is shorter: see {@link #getUpdaterByParam}. */
    @JsonProperty
    private boolean paddedUpdaterState;

    BasePsdLayer() {}

    BasePsdLayer(Builder<?> builder) {
        super(builder);
        encoder = builder.encoder;
        rectifier = builder.rectifier;
        lambda = builder.lambda;
        density = builder.density;
        alpha = builder.alpha;
        tolerance = builder.tolerance;
        maxIterations = builder.maxIterations;
        active = builder.active;
        nonNegative = builder.nonNegative;
        whiten = builder.whiten;
        ownWhiteningFloor = builder.whiteningFloor;
        severalRounds = builder.rounds == 1 ? null : builder.rounds;
        atomWeights = builder.atomWeights;
        ridge = builder.ridge;
        groups = builder.groups;
        nonNegativeAtoms = builder.nonNegativeAtoms;
        gaps = builder.gaps;
        groupLengths = builder.groupLengths;
        ownWeightInit = weightInitFn != null;
        paddedUpdaterState = true;
    }

    /** Validates, once a subclass has its own settings in place. */
    final void finish(Builder<?> builder) {
        require(
                activationFn == null,
                "has its own nonlinearity, so activation(%s) cannot apply."
                        + " Use encoder(...) and rectifier(...), or add an ActivationLayer after it",
                activationFn);
        activationFn = new ActivationIdentity(); // or the network's default would be copied in
        require(nIn >= 0, "needs a positive nIn, but got %s", nIn);
        requireUnits();
        require(lambda == null || density == null, "takes lambda or density, but got both: %s and %s", lambda, density);
        require(
                lambda == null || (lambda >= 0 && Double.isFinite(lambda)),
                "needs a finite lambda of at least 0, but got %s",
                lambda);
        require(
                density == null || (density > 0 && density < 1),
                "needs a density above 0 and below 1, but got %s",
                density);
        require(alpha >= 0, "needs an alpha of at least 0, but got %s", alpha);
        require(
                Double.isFinite(alpha) || lambda != null || encoder == Encoder.TOP_K,
                "solves for no codes at alpha = %s, so it cannot aim for a density. Give `lambda(...)`",
                alpha);
        require(whiten || ownWhiteningFloor == null, "needs `whiten(true)` for `whiteningFloor(...)` to apply");
        require(
                whiteningFloor() > 0 && Double.isFinite(whiteningFloor()),
                "needs a positive and finite whitening floor, but got %s",
                whiteningFloor());
        requireEncoderSettings();
        requireAtomSettings();
        initializeConstraints(builder);
        if (constraints != null) {
            constraints.forEach(constraint -> constraint.getParams().removeIf(this::isPretrainParam));
        }
        spec(); // its parts check the rest
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be one more dependency
    final void require(boolean holds, String complaint, @Nullable Object... values) {
        if (!holds) {
            throw new IllegalArgumentException(label() + " " + complaint.formatted(values) + ".");
        }
    }

    private void requireUnits() {
        require(nOut > 0, "needs a positive nOut, but got %s", nOut);
        require(
                rectifier != Rectifier.SPLIT || nOut % 2 == 0,
                "has two outputs a unit with Rectifier.SPLIT, so nOut must be even, but got %s",
                nOut);
        require(!groupLengths || groups != null, "needs `groups(...)` for `groupLengths(true)`");
        require(
                !groupLengths || rectifier == Rectifier.NONE,
                "outputs lengths, which have no sign, so Rectifier.%s cannot apply",
                rectifier);
        int outputs = rectification().width(units());
        require(
                outputs == nOut,
                "has one output for each of its groups, so nOut must be %s, but got %s",
                outputs,
                nOut);
        require(
                active == null || (active >= 1 && active <= units()),
                "needs `active(...)` from 1 to its %s units, but got %s",
                units(),
                active);
    }

    private void requireEncoderSettings() {
        boolean topK = encoder == Encoder.TOP_K;
        require(
                active == null || (lambda == null && density == null),
                "takes one of `active(...)`, `lambda(...)` and `density(...)`, but got two");
        require(
                !topK || lambda == null,
                "keeps a fixed number of units, so `lambda(...)` cannot apply. Use `active(...)`");
        require(!topK || active != null || density != null, "needs `active(...)`, the number of units to keep");
        require(
                !topK || (atomWeights == null && ridge == 0 && groups == null),
                "keeps a fixed number of units and has no penalty, so atom weights, a ridge and groups cannot apply");
        require(rounds() >= 1, "needs at least 1 round, but got %s", rounds());
        require(
                rounds() == 1 || topK || encoder == Encoder.THRESHOLD,
                "can run in rounds only with `encoder(Encoder.THRESHOLD)` or `encoder(Encoder.TOP_K)`");
        require(
                !topK || rounds() <= keptUnits(),
                "adds at least one unit a round, so %s rounds are too many for %s active",
                rounds(),
                keptUnits());
    }

    private void requireAtomSettings() {
        boolean mixesValues = whiten || normalizesPatches();
        require(
                !gaps || !mixesValues,
                "cannot whiten or normalise samples with `gaps(true)`, since that takes all their values");
        require(!gaps || !geometry().isJoint(), "cannot train on crops with `gaps(true)`");
        require(
                !nonNegativeAtoms || !(mixesValues || geometry().convolution().centred()),
                "has signed samples once it whitens them or removes their means,"
                        + " so `nonNegativeAtoms(true)` cannot apply");
    }

    /** {@return the number of atoms, which differs from nOut with {@link Rectifier#SPLIT} or group lengths} */
    public int units() {
        if (groupLengths && groups != null) {
            return Math.toIntExact(
                    groups.height() > 0 ? (long) groups.height() * groups.width() : nOut * groups.size());
        }
        return Math.toIntExact(rectifier == Rectifier.SPLIT ? nOut / 2 : nOut);
    }

    private Rectification rectification() {
        return new Rectification(rectifier, groupLengths && groups != null ? new GroupNorm(groups, units()) : null);
    }

    /** Returns a solver with this layer's penalty. What the layer leaves at its default stays as the solver has it. */
    final SparseSolver penalising(SparseSolver solver) {
        SparseSolver signed = nonNegative ? solver.nonNegative(true) : solver;
        SparseSolver weighted = atomWeights == null ? signed : signed.atomWeights(atomWeights);
        SparseSolver grouped = groups == null ? weighted : weighted.groups(groups);
        return ridge == 0 ? grouped : grouped.ridge(ridge);
    }

    /** The k of a top-k encoder, which a density may stand for. */
    private int keptUnits() {
        return active != null
                ? active
                : (int) Math.max(1, Math.round(Objects.requireNonNullElse(density, 0.0) * units()));
    }

    final String label() {
        return Configurations.label(this);
    }

    abstract Geometry geometry();

    @Nullable
    ContrastNormalization normalization() {
        return null;
    }

    @Nullable
    Pooling pooling() {
        return null;
    }

    boolean normalizesPatches() {
        return false;
    }

    /** The one place where settings become a predictor, a geometry and a code step. */
    final LayerSpec spec() {
        Geometry geometry = geometry();
        require(
                !whiten || geometry.atomLength() <= MOST_WHITENED,
                "can whiten samples of at most %s values, but has %s",
                MOST_WHITENED,
                geometry.atomLength());
        UnaryOperator<Predictor> signs = smooth -> nonNegative ? new PositivePart(smooth) : smooth;
        Predictor predictor =
                switch (encoder) {
                    case TANH -> signs.apply(SmoothPredictor.TANH);
                    case SHRINKAGE -> signs.apply(SmoothPredictor.SHRINKAGE);
                    case THRESHOLD -> new Rounds(new SoftThreshold(nonNegative), rounds());
                    case TOP_K -> new Rounds(new TopK(keptUnits(), nonNegative), rounds());
                };
        Penalty penalty = new Penalty(1, Norm.of(units(), atomWeights, groups), ridge, nonNegative);
        Sparsity sparsity = encoder == Encoder.TOP_K
                ? new FixedSupport(keptUnits(), nonNegative)
                : new Penalised(
                        penalty, lambdaControl(predictor, geometry, penalty), new Stopping(tolerance, maxIterations));
        Objective objective = new Objective(predictor, geometry, CodeStep.of(alpha, sparsity), gaps, nonNegativeAtoms);
        return new LayerSpec(
                units(),
                objective,
                rectification(),
                normalization(),
                pooling(),
                ownWeightInit,
                normalizesPatches(),
                whiten,
                whiteningFloor());
    }

    private LambdaControl lambdaControl(Predictor predictor, Geometry geometry, Penalty penalty) {
        if (lambda != null) {
            return new LambdaControl.Fixed(lambda);
        }
        Double asked = active != null ? Double.valueOf((double) active / units()) : density;
        double standard = groups != null && groups.height() > 0
                ? MAP_DENSITY
                : predictor.defaultActiveShare() * Math.min(geometry.valuesPerCode(), units()) / units();
        return new DensityControl(
                Objects.requireNonNullElse(asked, standard),
                geometry.atomLength(),
                penalty.norm().groupSize(),
                asked != null);
    }

    /** {@return how many units were asked to be active, or null} */
    public @Nullable Integer getActive() {
        return active;
    }

    /** {@return how many times the predictor runs} */
    public int rounds() {
        return Objects.requireNonNullElse(severalRounds, 1);
    }

    /** {@return whether the codes are never negative} */
    public boolean isNonNegative() {
        return nonNegative;
    }

    /** {@return whether the layer learns from whitened samples} */
    public boolean isWhiten() {
        return whiten;
    }

    /** {@return what whitening adds to each eigenvalue, as a share of their mean} */
    public double whiteningFloor() {
        return Objects.requireNonNullElse(ownWhiteningFloor, DEFAULT_WHITENING_FLOOR);
    }

    /** {@return each atom's weight in the penalty, or null if all are 1} */
    public double @Nullable [] getAtomWeights() {
        return atomWeights == null ? null : atomWeights.clone();
    }

    /** {@return the weight of ‖z‖² in the loss} */
    public double getRidge() {
        return ridge;
    }

    /** {@return the units that are penalised together, or null} */
    public @Nullable Groups getGroups() {
        return groups;
    }

    /** {@return whether the outputs are the groups' lengths} */
    public boolean isGroupLengths() {
        return groupLengths;
    }

    /** {@return whether the atoms are never negative} */
    public boolean isNonNegativeAtoms() {
        return nonNegativeAtoms;
    }

    /** {@return whether the layer takes samples with gaps} */
    public boolean isGaps() {
        return gaps;
    }

    public Encoder getEncoder() {
        return encoder;
    }

    public Rectifier getRectifier() {
        return rectifier;
    }

    /** Returns the fixed λ, or null if it adapts. {@link PsdCoder#lambda} has the value in force. */
    public @Nullable Double getLambda() {
        return lambda;
    }

    /** Returns the density that was asked for, or null. */
    public @Nullable Double getDensity() {
        return density;
    }

    public double getAlpha() {
        return alpha;
    }

    public double getTolerance() {
        return tolerance;
    }

    public int getMaxIterations() {
        return maxIterations;
    }

    @Override
    public Layer instantiate(
            NeuralNetConfiguration conf,
            Collection<TrainingListener> listeners,
            int index,
            INDArray paramsView,
            boolean initializeParams,
            DataType dataType) {
        require(nIn > 0, "does not know its input size. Set nIn or use setInputType");
        requireUnits(); // nOutReplace goes round the builder
        PsdRuntime runtime = new PsdRuntime(conf, dataType, spec());
        runtime.setListeners(listeners);
        runtime.setIndex(index);
        runtime.setParamsViewArray(paramsView);
        runtime.setParamTable(initializer().init(conf, paramsView, initializeParams));
        return runtime;
    }

    @Override
    public ParamInitializer initializer() {
        return new PsdParamInitializer(spec());
    }

    @Override
    public boolean isPretrainParam(String key) {
        return !Param.isPredictor(key);
    }

    /**
     * Supervised training never moves the dictionary. It still gets an updater with state if the filters have one,
     * because DL4J's {@code setLearningRate} throws in a network where only some parameters have state.
     */
    @Override
    public IUpdater getUpdaterByParam(String key) {
        if (!isPretrainParam(key)) {
            return super.getUpdaterByParam(key);
        }
        return paddedUpdaterState && iUpdater != null && iUpdater.stateSize(1) > 0 ? new AdaGrad(0) : new NoOp();
    }

    /** The network's default only fills a gap. Replacing a scheme, as {@code nOutReplace} does, is a choice. */
    @Override
    public void setWeightInitFn(@Nullable IWeightInit scheme) {
        ownWeightInit |= weightInitFn != null;
        super.setWeightInitFn(scheme);
    }

    @Override
    public LayerMemoryReport getMemoryReport(InputType inputType) {
        long updaterState = getIUpdater() == null
                ? 0
                : Param.of(spec()).values().stream()
                        .mapToLong(param -> getUpdaterByParam(param.key()).stateSize(param.length()))
                        .sum();
        return Configurations.memoryReport(this, inputType, updaterState);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BasePsdLayer layer && super.equals(other) && spec().equals(layer.spec());
    }

    @Override
    public int hashCode() {
        return Objects.hash(super.hashCode(), spec());
    }

    @Override
    public String toString() {
        LayerSpec spec = spec();

        return String.format(
                Locale.ROOT,
                "%s, %d %s%s units%s on %s%s%s%s, rectifier %s, %s",
                label(),
                spec.units(),
                nonNegative ? "non-negative " : "",
                encoder.name().toLowerCase(Locale.ROOT).replace('_', '-'),
                rounds() > 1 ? " in " + rounds() + " rounds" : "",
                spec.geometry().describeField(),
                normalizesPatches() ? ", normalised" : "",
                whiten ? ", whitened" : "",
                groups == null ? "" : ", in " + groups + (groupLengths ? ", giving their lengths" : ""),
                rectifier.name().toLowerCase(Locale.ROOT),
                spec.objective().codeStep().sparsity());
    }

    /** The settings of every PSD layer. */
    public abstract static class Builder<T extends Builder<T>> extends FeedForwardLayer.Builder<T> {
        private Encoder encoder = Encoder.TANH;
        private Rectifier rectifier = Rectifier.NONE;
        private @Nullable Double lambda;
        private @Nullable Double density;
        private double alpha = 1;
        private double tolerance = DEFAULT_TOLERANCE;
        private int maxIterations = DEFAULT_MAX_ITERATIONS;

        private @Nullable Integer active;
        private int rounds = 1;
        private boolean nonNegative;
        private boolean whiten;

        private @Nullable Double whiteningFloor;
        private double @Nullable [] atomWeights;
        private double ridge;
        private @Nullable Groups groups;
        private boolean nonNegativeAtoms;
        private boolean gaps;
        private boolean groupLengths;

        Builder() {}

        abstract T self();

        /** The predictor's nonlinearity; {@link Encoder#TANH} by default. */
        public T encoder(Encoder encoder) {
            this.encoder = Objects.requireNonNull(encoder, "encoder");
            return self();
        }

        /**
         * How many units each code uses: exactly this many with {@link Encoder#TOP_K}, and otherwise this many on
         * average, as a density would say.
         */
        public T active(int active) {
            this.active = active;
            return self();
        }

        /**
         * How many times a {@link Encoder#THRESHOLD} or {@link Encoder#TOP_K} predictor runs, each time on what its
         * code leaves unexplained; 1 by default. Later rounds read the dictionary, which fine-tuning leaves as it is.
         */
        public T rounds(int rounds) {
            this.rounds = rounds;
            return self();
        }

        /** Whether predicted, optimal and exact codes are all kept from going below zero; false by default. */
        public T nonNegative(boolean nonNegative) {
            this.nonNegative = nonNegative;
            return self();
        }

        /**
         * Whether to learn from ZCA-whitened samples, of at most 4,096 values each; false by default. Pretraining first
         * estimates their mean and covariance. The filters, bias and dictionary are stored with the whitening folded
         * in, so the forward pass costs no more.
         */
        public T whiten(boolean whiten) {
            this.whiten = whiten;
            return self();
        }

        /**
         * What whitening adds to each eigenvalue, as a share of their mean, so that noise is not amplified. The default
         * of 0.1 suits pixels. The pooled codes of a lower stage are far noisier, and do better with 1 to 4.
         */
        public T whiteningFloor(double floor) {
            this.whiteningFloor = floor;
            return self();
        }

        /** A positive weight for each atom, which makes the penalty λ Σ wⱼ|zⱼ|; all 1 by default. */
        public T atomWeights(double... weights) {
            this.atomWeights = weights.clone();
            return self();
        }

        /**
         * Adds ridge·‖z‖² to the loss, which makes it the elastic net, so that like atoms share a code; 0 by default.
         */
        public T ridge(double ridge) {
            this.ridge = ridge;
            return self();
        }

        /** Penalises the length of each group's codes, in place of ‖z‖₁. */
        public T groups(Groups groups) {
            this.groups = Objects.requireNonNull(groups, "groups");
            return self();
        }

        /**
         * Whether the layer outputs the length of each group's codes, in place of its units; false by default. nOut
         * then counts the groups.
         */
        public T groupLengths(boolean lengths) {
            this.groupLengths = lengths;
            return self();
        }

        /**
         * Whether the atoms are kept from going below zero; false by default. With {@link #nonNegative} codes they
         * become parts, as in NMF.
         */
        public T nonNegativeAtoms(boolean nonNegative) {
            this.nonNegativeAtoms = nonNegative;
            return self();
        }

        /**
         * Whether NaN in an input marks a gap, as does a zero in the feature mask of a vector or an image; false by
         * default. The loss then counts only the known values, and the predictor sees those scaled up to make good the
         * others.
         */
        public T gaps(boolean gaps) {
            this.gaps = gaps;
            return self();
        }

        /** What happens to the codes' signs; {@link Rectifier#NONE} by default. */
        public T rectifier(Rectifier rectifier) {
            this.rectifier = Objects.requireNonNull(rectifier, "rectifier");
            return self();
        }

        /** A fixed weight for the sparsity term, in the units of the layer's input. */
        public T lambda(double lambda) {
            this.lambda = lambda;
            return self();
        }

        /**
         * The share of optimal codes that should be non-zero, which λ then adapts to. With neither this nor {@link
         * #lambda}, about half (tanh) or a fifth (shrinkage) of the smaller of inputs and units is active, and
         * 0.6 of a {@link Groups#torus map}.
         */
        public T density(double density) {
            this.density = density;
            return self();
        }

        /**
         * The weight of the prediction term; 1 by default. At 0 the dictionary is learnt by plain sparse coding and the
         * predictor follows its codes. At infinity the layer is a sparse autoencoder.
         */
        public T alpha(double alpha) {
            this.alpha = alpha;
            return self();
        }

        /** The relative gradient at which pretraining's inner loop leaves a sample; 1e-3 by default. */
        public T tolerance(double tolerance) {
            this.tolerance = tolerance;
            return self();
        }

        /** The most iterations that pretraining's inner loop gives a sample; 50 by default. */
        public T maxIterations(int maxIterations) {
            this.maxIterations = maxIterations;
            return self();
        }

        // DL4J's own return a raw builder, which would end the chain.

        @Override
        public T weightDecay(double coefficient) {
            return weightDecay(coefficient, true);
        }

        @Override
        public T weightDecay(double coefficient, boolean applyLearningRate) {
            super.weightDecay(coefficient, applyLearningRate);
            return self();
        }

        @Override
        public T weightDecayBias(double coefficient) {
            return weightDecayBias(coefficient, true);
        }

        @Override
        public T weightDecayBias(double coefficient, boolean applyLearningRate) {
            super.weightDecayBias(coefficient, applyLearningRate);
            return self();
        }
    }
}
