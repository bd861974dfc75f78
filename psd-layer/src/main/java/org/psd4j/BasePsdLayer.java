package org.psd4j;

import java.util.Collection;
import java.util.Locale;
import java.util.Objects;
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
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.geometry.Convolution;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.layer.LayerSpec;
import org.psd4j.internal.layer.Param;
import org.psd4j.internal.layer.PsdParamInitializer;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.predictor.Predictor;
import org.psd4j.internal.predictor.SmoothPredictor;
import org.psd4j.internal.stage.ContrastNormalization;
import org.psd4j.internal.training.CodeStep;
import org.psd4j.internal.training.DensityControl;
import org.psd4j.internal.training.L1Penalty;
import org.psd4j.internal.training.LambdaControl;
import org.psd4j.internal.training.Objective;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.solver.internal.Stopping;

/**
 * What {@link PsdLayer} and {@link ConvPsdLayer} share. Pretraining minimises, over codes z and all parameters,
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

    private Encoder encoder = Encoder.TANH;
    private Rectifier rectifier = Rectifier.NONE;
    private @Nullable Double lambda;
    private @Nullable Double density;
    private double alpha = 1;
    private double tolerance = DEFAULT_TOLERANCE;
    private int maxIterations = DEFAULT_MAX_ITERATIONS;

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
                Double.isFinite(alpha) || lambda != null,
                "has no exact zeros at alpha = %s, so it cannot aim for a density. Give lambda(...)",
                alpha);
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

    /** The one place where settings become a predictor, a geometry and a code step. */
    final LayerSpec spec() {
        int units = Math.toIntExact(rectifier == Rectifier.SPLIT ? nOut / 2 : nOut);
        Geometry geometry = geometry();
        Predictor predictor =
                switch (encoder) {
                    case TANH -> SmoothPredictor.TANH;
                    case SHRINKAGE -> SmoothPredictor.SHRINKAGE;
                };
        double standard = predictor.defaultActiveShare() * Math.min(geometry.valuesPerCode(), units) / units;
        LambdaControl control = lambda != null
                ? new LambdaControl.Fixed(lambda)
                : new DensityControl(
                        Objects.requireNonNullElse(density, standard), geometry.atomLength(), density != null);
        CodeStep codeStep = CodeStep.of(alpha, new L1Penalty(control, new Stopping(tolerance, maxIterations)));
        return new LayerSpec(
                units,
                new Objective(predictor, geometry, codeStep),
                rectifier,
                normalization(),
                pooling(),
                ownWeightInit);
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
        Convolution convolution = spec.geometry().convolution();
        return String.format(
                Locale.ROOT,
                "%s, %d %s units on %s, rectifier %s, %s",
                label(),
                spec.units(),
                encoder.name().toLowerCase(Locale.ROOT),
                spec.geometry().codesWholeInputs()
                        ? nIn + " inputs"
                        : convolution.kernel() + " over " + nIn + " channels",
                rectifier.name().toLowerCase(Locale.ROOT),
                spec.objective().codeStep().sparsity());
    }

    /** The settings of both layers. */
    public abstract static class Builder<T extends Builder<T>> extends FeedForwardLayer.Builder<T> {
        private Encoder encoder = Encoder.TANH;
        private Rectifier rectifier = Rectifier.NONE;
        private @Nullable Double lambda;
        private @Nullable Double density;
        private double alpha = 1;
        private double tolerance = DEFAULT_TOLERANCE;
        private int maxIterations = DEFAULT_MAX_ITERATIONS;

        Builder() {}

        abstract T self();

        /** The predictor's nonlinearity; {@link Encoder#TANH} by default. */
        public T encoder(Encoder encoder) {
            this.encoder = Objects.requireNonNull(encoder, "encoder");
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
         * #lambda}, about half (tanh) or a fifth (shrinkage) of the smaller of inputs and units is active.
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
