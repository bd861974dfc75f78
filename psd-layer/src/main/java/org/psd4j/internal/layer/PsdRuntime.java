package org.psd4j.internal.layer;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.MaskState;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.BaseLayer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.jspecify.annotations.Nullable;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.ArrayBridge;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.predictor.FilterBank;
import org.psd4j.internal.training.BatchFit;
import org.psd4j.internal.training.LambdaControl;
import org.psd4j.internal.training.Objective;
import org.psd4j.internal.training.Parameters;
import org.psd4j.internal.training.Statistics;
import org.psd4j.internal.training.Weights;
import org.psd4j.solver.internal.Stopping;

/** A dense or convolutional PSD layer as DL4J runs it. */
public final class PsdRuntime extends BaseLayer<FeedForwardLayer> {
    private static final long serialVersionUID = 1;

    private final transient LayerSpec spec;
    private transient @Nullable StockPretraining stockPretraining;

    /** Soft, since a server may have a copy of the network for each of many threads. */
    private transient SoftReference<@Nullable ResidentBank> resident = new SoftReference<>(null);

    public PsdRuntime(NeuralNetConfiguration conf, DataType dataType, LayerSpec spec) {
        super(conf, dataType);
        this.spec = spec;
    }

    /** The PSD layer behind any frozen wrappers, if there is one. */
    public static Optional<PsdRuntime> unwrap(Layer layer) {
        return Wrappers.innermost(layer) instanceof PsdRuntime psd ? Optional.of(psd) : Optional.empty();
    }

    public LayerSpec spec() {
        return spec;
    }

    public Kernels kernels() {
        return Kernels.forType(dataType);
    }

    public FlatParameters parameters() {
        return new FlatParameters(spec, paramsFlattened);
    }

    /** Whether the layer has a {@link SampleSpace} to estimate. One that has learnt anything keeps its own. */
    public boolean needsSpace() {
        return spec.estimatesSpace() && !parameters().calibrated();
    }

    /** Estimates the layer's space from packed samples. The weights keep the values that they have in that space. */
    public void estimateSpace(List<byte[]> samples) {
        FlatParameters stored = parameters();
        Parameters learnt = stored.read(stored.space());
        SampleSpace space = SampleSpace.estimate(spec, kernels(), samples);
        stored.write(space);
        stored.write(learnt, space);
    }

    /** Forgets what the layer has learnt, and starts again from a dictionary of inputs × units. */
    public void startFrom(INDArray dictionary) {
        long[] expected = {spec.geometry().atomLength(), spec.units()};
        if (!Arrays.equals(expected, dictionary.shape())) {
            throw new IllegalArgumentException("%s needs a dictionary of %s but got %s."
                    .formatted(spec.label(), Arrays.toString(expected), Arrays.toString(dictionary.shape())));
        }
        SampleSpace space = parameters().space();
        Matrix atoms = space.atoms(kernels().arrays().samples(dictionary).transposed());
        double[] lengths = Vectors.map(atoms.rowDots(atoms), Math::sqrt);
        for (int unit = 0; unit < lengths.length; unit++) {
            if (!(Math.abs(lengths[unit] - 1) < 1e-3)) {
                throw new IllegalArgumentException(
                        ("%s needs a dictionary with unit columns, but column %d has length %s."
                                        + " Divide each by its length.")
                                .formatted(spec.label(), unit, (float) lengths[unit]));
            }
        }
        new PsdParamInitializer(spec).startFrom(atoms, space, layerConf(), paramsFlattened);
    }

    @Override
    public boolean isPretrainLayer() {
        return true;
    }

    @Override
    public Type type() {
        return spec.geometry().rank() == 2 ? Type.FEED_FORWARD : Type.CONVOLUTIONAL;
    }

    @Override
    public INDArray activate(boolean training, LayerWorkspaceMgr workspaces) {
        assertInputSet(false);
        long[] shape = spec.outputShape(input);
        input = input.castTo(dataType);
        applyDropOutIfNecessary(training, workspaces);
        INDArray output = workspaces.createUninitialized(ArrayType.ACTIVATIONS, dataType, shape, 'c');
        Kernels kernels = kernels();
        kernels.memory()
                .run(() -> spec.stage(bank(training, workspaces), input, gridMask())
                        .forward(kernels.arrays().contiguous(visibleInput()), output));
        return masked(output);
    }

    @Override
    public Pair<INDArray, MaskState> feedForwardMaskArray(@Nullable INDArray mask, MaskState state, int batchSize) {
        setMaskArray(mask);
        return new Pair<>(
                mask == null || spec.marksGaps(mask) ? null : spec.geometry().outputMask(onGrid(mask), spec.pooling()),
                state);
    }

    /** Returns each parameter's part of a flat array, by key. */
    public Map<String, INDArray> views(INDArray flat) {
        return new PsdParamInitializer(spec).getGradientsFromFlattened(conf, flat);
    }

    /** Returns what the layer would give for these inputs if its predictor had produced these codes. */
    public INDArray outputFor(INDArray inputs, INDArray codes) {
        INDArray output = Nd4j.createUninitialized(dataType, spec.outputShape(inputs));
        spec.stage(bank(false, LayerWorkspaceMgr.noWorkspaces()), inputs, null).finish(codes, output);
        return output;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray epsilon, LayerWorkspaceMgr workspaces) {
        assertInputSet(true);
        requireOutputShape(epsilon);
        INDArray outputGradient = positionMask() == null ? epsilon : masked(epsilon.dup());
        INDArray inputGradient =
                workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, dataType, input.shape(), 'c');
        Kernels kernels = kernels();
        // DL4J subtracts whatever it finds here from the dictionary too.
        FlatParameters gradients = clearedGradients();
        ArrayBridge arrays = kernels.arrays();
        kernels.memory()
                .run(() -> gradients.write(
                        Param::isPredictor,
                        spec.stage(bank(true, workspaces), input, gridMask())
                                .backward(
                                        arrays.contiguous(visibleInput()),
                                        arrays.contiguous(outputGradient),
                                        inputGradient)));
        weightNoiseParams.clear();
        if (positionMask() != null) {
            Geometry geometry = spec.geometry();
            inputGradient.assign(
                    geometry.hide(geometry.onGrid(inputGradient, maskArray, spec.pooling(), true), maskArray));
        }
        return new Pair<>(gradientOfViews(), backpropDropOutIfPresent(inputGradient));
    }

    /** Equation 4 and its gradient, with the codes solved precisely and nothing changed: for gradient checks. */
    @Override
    public void computeGradientAndScore(LayerWorkspaceMgr workspaces) {
        assertInputSet(false);
        Kernels kernels = kernels();
        FlatParameters gradients = clearedGradients();
        Statistics statistics = kernels.memory().scoped(() -> {
            Objective objective =
                    spec.objective().with(spec.objective().codeStep().alpha(), Stopping.precise(kernels.dataType()));
            SampleSpace space = parameters().space();
            Parameters parameters = parameters().read(space);
            Matrix targets = space.targets(new TrainingSamples(this).draw(input, () -> "the input"));
            BatchFit fit = objective.fit(parameters.weights(), parameters.lambda(), targets, 1);
            // DL4J divides by the number of inputs, which for images is not the number of patches.
            double factor = (double) input.size(0) / fit.statistics().codeRows();
            Weights slopes = new Weights(fit.gradient().stream()
                    .map(part -> part.dense().scaled(factor))
                    .toList());
            gradients.write(
                    Param::isLearnt,
                    space.convert(slopes, Whitener::foldGradient).parts());
            return fit.statistics();
        });
        // No step follows it, but the loss has a slope in a λ that adapts, and a check perturbs every parameter.
        LambdaControl control = spec.objective().lambdaControl();
        gradients
                .view(Param.LAMBDA)
                .assign((control.inForce(1) - control.inForce(0)) * statistics.codeNorm() * input.size(0));
        gradient = gradientOfViews();
        score = statistics.loss() + calcRegularizationScore(false);
    }

    /** One step of DL4J's own {@code pretrain}. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public void fit(INDArray features, LayerWorkspaceMgr workspaces) {
        // A graph sets the layer's input and passes that; a list passes its own raw input, whatever the layer.
        if (getIndex() > 0 && features != input) {
            throw new IllegalStateException(spec.label() + " cannot be trained by MultiLayerNetwork.pretrain or"
                    + " pretrainLayer, which in DL4J 1.0.0-M2.1 give every layer the network's raw input. Use"
                    + " PsdPretrainer.builder().build().pretrain(net, data).");
        }
        setInput(features, workspaces);
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            if (stockPretraining == null) {
                stockPretraining = new StockPretraining(this);
            }
            score = stockPretraining.step(features);
            stockPretraining.finishStep();
        }
    }

    @Override
    protected void setParams(INDArray values, char order) {
        if (values.length() != paramsFlattened.length()) {
            throw new IllegalArgumentException("%s has %d parameters but was given %d."
                    .formatted(spec.label(), paramsFlattened.length(), values.length()));
        }
        paramsFlattened.assign(values.reshape(paramsFlattened.shape()));
    }

    @Override
    public Layer clone() {
        NeuralNetConfiguration copy = conf.clone();
        return copy.getLayer().instantiate(copy, getListeners(), getIndex(), params().dup(), false, dataType);
    }

    private FilterBank bank(boolean training, LayerWorkspaceMgr workspaces) {
        // Supervised training changes the parameters on every step, so a copy would never be used again.
        if (!training
                && layerConf().getWeightNoise() == null
                && kernels().arrays().canCompare()) {
            ResidentBank kept = resident.get();
            if (kept == null || !kept.isCurrent(this)) {
                kept = ResidentBank.of(this);
                resident = new SoftReference<>(kept);
            }
            return kept.bank();
        }
        FlatParameters stored = parameters();
        List<Matrix> parts = new ArrayList<>(stored.read(Param::isPredictor));
        if (layerConf().getWeightNoise() != null) {
            INDArray filters = getParamWithNoise(Param.FILTERS, training, workspaces);
            ArrayBridge arrays = kernels().arrays();
            parts.set(
                    Weights.FILTERS,
                    arrays.samples(spec.geometry().filterOrder() == 'f' ? filters.transpose() : filters));
            parts.set(
                    Weights.BIAS,
                    arrays.samples(
                            getParamWithNoise(Param.BIAS, training, workspaces).reshape(1, -1)));
        }
        return spec.bank(parts, () -> stored.read(Param.DICTIONARY));
    }

    private INDArray visibleInput() {
        return spec.marksGaps(maskArray)
                ? Gaps.marked(input, maskArray)
                : onGrid(spec.geometry().hide(input, maskArray));
    }

    /** The mask, unless it marks gaps, which leave every output in place. */
    private @Nullable INDArray positionMask() {
        return spec.marksGaps(maskArray) ? null : maskArray;
    }

    private INDArray onGrid(INDArray values) {
        return spec.geometry().onGrid(values, maskArray, spec.pooling(), false);
    }

    private @Nullable INDArray gridMask() {
        return positionMask() == null ? null : onGrid(maskArray);
    }

    private INDArray masked(INDArray values) {
        return positionMask() == null ? values : spec.geometry().hideOutputs(values, maskArray, spec.pooling());
    }

    private void requireOutputShape(INDArray epsilon) {
        long[] expected = spec.outputShape(input);
        if (!Arrays.equals(expected, epsilon.shape())) {
            throw new IllegalArgumentException("%s expects a gradient of %s but got %s."
                    .formatted(spec.label(), Arrays.toString(expected), Arrays.toString(epsilon.shape())));
        }
    }

    private FlatParameters clearedGradients() {
        if (gradientsFlattened == null) {
            throw new IllegalStateException(spec.label() + " has no gradient array yet. Call initGradientsView().");
        }
        return new FlatParameters(spec, gradientsFlattened.assign(0));
    }

    private Gradient gradientOfViews() {
        Gradient result = new DefaultGradient(gradientsFlattened);
        gradientViews.forEach(
                (key, view) -> result.setGradientFor(key, view, spec.geometry().filterOrder()));
        return result;
    }
}
