package org.psd4j.internal.layer;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.MaskState;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.BaseLayer;
import org.deeplearning4j.nn.layers.wrapper.BaseWrapperLayer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.jspecify.annotations.Nullable;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.coding.BatchFit;
import org.psd4j.internal.coding.Objective;
import org.psd4j.internal.coding.Parameters;
import org.psd4j.internal.coding.PredictorWeights;
import org.psd4j.internal.coding.Reservoir;
import org.psd4j.internal.coding.Stage;
import org.psd4j.internal.coding.Statistics;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.solver.internal.Stopping;
import org.psd4j.spi.Draws;

/** A dense or convolutional PSD layer as DL4J runs it. */
public final class PsdRuntime extends BaseLayer<FeedForwardLayer> {
    private static final long serialVersionUID = 1;

    private final transient LayerSpec spec;
    private transient @Nullable StockPretraining stockPretraining;

    public PsdRuntime(NeuralNetConfiguration conf, DataType dataType, LayerSpec spec) {
        super(conf, dataType);
        this.spec = spec;
    }

    /** The PSD layer behind any frozen wrappers, if there is one. */
    public static Optional<PsdRuntime> unwrap(Layer layer) {
        if (layer instanceof BaseWrapperLayer wrapper) {
            return unwrap(wrapper.getUnderlying());
        }
        return layer instanceof PsdRuntime psd ? Optional.of(psd) : Optional.empty();
    }

    public LayerSpec spec() {
        return spec;
    }

    public Kernels kernels() {
        return Kernels.forType(dataType);
    }

    public FlatParameters parameters() {
        return new FlatParameters(spec, paramsFlattened, kernels());
    }

    /** The λ in force. */
    public double lambda() {
        return Objects.requireNonNullElseGet(
                spec.lambda(), () -> getParam(Param.LAMBDA.key()).getDouble(0));
    }

    /** Forgets what the layer has learnt, and starts again from a dictionary of inputs × units. */
    public void startFrom(INDArray dictionary) {
        long[] expected = {spec.inputs(), spec.units()};
        if (!Arrays.equals(expected, dictionary.shape())) {
            throw new IllegalArgumentException("%s needs a dictionary of %s but got %s."
                    .formatted(spec.label(), Arrays.toString(expected), Arrays.toString(dictionary.shape())));
        }
        Matrix atoms = kernels().samples(dictionary).transposed();
        double[] lengths = Vectors.map(atoms.rowDots(atoms), Math::sqrt);
        for (int unit = 0; unit < lengths.length; unit++) {
            if (!(Math.abs(lengths[unit] - 1) < 1e-3)) {
                throw new IllegalArgumentException(
                        ("%s needs a dictionary with unit columns, but column %d has length %s."
                                        + " Divide each by its length.")
                                .formatted(spec.label(), unit, (float) lengths[unit]));
            }
        }
        new PsdParamInitializer(spec).startFrom(atoms, layerConf(), paramsFlattened);
    }

    /** Offers a reservoir all that pretraining could learn from in a batch of inputs. */
    public void offer(INDArray inputs, Reservoir reservoir, Supplier<String> batch) {
        Layout layout = spec.layoutOf(inputs);
        Kernels kernels = kernels();
        INDArray contiguous = kernels.contiguous(inputs);
        int chunk = kernels.chunkSize((long) layout.grid().cells() * spec.sampleSize());
        for (int from = 0; from < inputs.size(0); from += chunk) {
            int start = from;
            int end = (int) Math.min(inputs.size(0), from + chunk);
            kernels.scoped(() -> {
                reservoir.offer(
                        spec.trainingSamples(requireFinite(kernels.samples(contiguous, start, end), batch), layout));
                return reservoir;
            });
        }
    }

    /** The settings that decide what pretraining does, in a form that no later release may change. */
    public String describe() {
        return Arrays.asList(
                        spec.nIn(),
                        spec.inputs(),
                        spec.units(),
                        spec.encoder(),
                        spec.lambda(),
                        spec.density(),
                        spec.alpha(),
                        layerConf().getIUpdater())
                .toString();
    }

    /** Returns the inputs, having made sure that pretraining can use them. */
    public Matrix requireFinite(Matrix inputs, Supplier<String> batch) {
        if (!Double.isFinite(inputs.sum())) {
            throw new IllegalArgumentException(
                    "%s found NaN or infinity in %s. Its parameters are those from before that batch."
                            .formatted(spec.label(), batch.get()));
        }
        return inputs;
    }

    @Override
    public boolean isPretrainLayer() {
        return true;
    }

    @Override
    public Type type() {
        return spec.conv() == null ? Type.FEED_FORWARD : Type.CONVOLUTIONAL;
    }

    @Override
    public INDArray activate(boolean training, LayerWorkspaceMgr workspaces) {
        assertInputSet(false);
        Layout layout = spec.layoutOf(input);
        input = input.castTo(dataType);
        applyDropOutIfNecessary(training, workspaces);
        INDArray output = workspaces.createUninitialized(ArrayType.ACTIVATIONS, dataType, spec.outputShape(input), 'c');
        Kernels kernels = kernels();
        kernels.scoped(() -> {
            spec.stage(predictor(training, workspaces), layout).forward(kernels.contiguous(input), output);
            return output;
        });
        return masked(output);
    }

    @Override
    public Pair<INDArray, MaskState> feedForwardMaskArray(@Nullable INDArray mask, MaskState state, int batchSize) {
        ConvSpec conv = spec.conv();
        if (conv == null || mask == null || mask.rank() != 4) {
            return super.feedForwardMaskArray(mask, state, batchSize);
        }
        return new Pair<>(conv.shrink(mask), state);
    }

    /** Returns each parameter's part of a flat array, by key. */
    public Map<String, INDArray> views(INDArray flat) {
        return new PsdParamInitializer(spec).getGradientsFromFlattened(conf, flat);
    }

    /** Returns what the layer would give for these inputs if its predictor had produced these codes. */
    public INDArray outputFor(INDArray inputs, INDArray codes) {
        INDArray output = Nd4j.createUninitialized(dataType, spec.outputShape(inputs));
        spec.stage(parameters().readPredictor(), spec.layoutOf(inputs)).finish(codes, output);
        return output;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray epsilon, LayerWorkspaceMgr workspaces) {
        assertInputSet(true);
        Layout layout = spec.layoutOf(input);
        requireOutputShape(epsilon);
        INDArray outputGradient = maskArray == null ? epsilon : masked(epsilon.dup());
        INDArray inputGradient =
                workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, dataType, input.shape(), 'c');
        Kernels kernels = kernels();
        // DL4J subtracts whatever it finds here from the dictionary too.
        FlatParameters gradients = clearedGradients();
        kernels.scoped(() -> {
            Stage stage = spec.stage(predictor(true, workspaces), layout);

            gradients.write(
                    stage.backward(kernels.contiguous(input), kernels.contiguous(outputGradient), inputGradient));
            return inputGradient;
        });
        weightNoiseParams.clear();
        return new Pair<>(gradientOfViews(), backpropDropOutIfPresent(inputGradient));
    }

    /** Equation 4 and its gradient, with the codes solved precisely and nothing changed: for gradient checks. */
    @Override
    public void computeGradientAndScore(LayerWorkspaceMgr workspaces) {
        assertInputSet(false);
        Kernels kernels = kernels();
        FlatParameters gradients = clearedGradients();
        Statistics statistics = kernels.scoped(() -> {
            Objective objective = spec.objective().with(spec.alpha(), Stopping.precise(kernels.dataType()));
            Parameters parameters = parameters().read();
            Matrix targets = objective.targets(drawSamples(kernels.samples(input), spec.layoutOf(input)));
            BatchFit fit = objective.fit(parameters.weights(), parameters.lambda(), targets);
            // DL4J divides by the number of inputs, which for images is not the number of patches.
            gradients.write(fit.gradient()
                    .scaled((double) input.size(0) / fit.statistics().codeRows()));
            return fit.statistics();
        });
        if (spec.lambda() == null) {
            // No step follows it, but the loss does have a slope in λ, and a check perturbs every parameter.
            Param.LAMBDA.within(gradientsFlattened, spec).assign(statistics.codeNorm() * input.size(0));
        }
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

    /** A dense layer's inputs as they are, or one step's worth of patches or crops. */
    Matrix drawSamples(Matrix inputs, Layout layout) {
        if (spec.conv() == null) {
            return inputs;
        }
        Rows all = spec.trainingSamples(inputs, layout);
        SplittableRandom random = Draws.at(conf.getSeed(), getIndex(), conf.getIterationCount());
        return all.select(random.ints(spec.samplesPerStep(), 0, all.rows()).toArray());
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

    private PredictorWeights predictor(boolean training, LayerWorkspaceMgr workspaces) {
        PredictorWeights exact = parameters().readPredictor();
        if (layerConf().getWeightNoise() == null) {
            return exact;
        }
        INDArray filters = getParamWithNoise(Param.FILTERS.key(), training, workspaces);
        INDArray bias = getParamWithNoise(Param.BIAS.key(), training, workspaces);
        return new PredictorWeights(
                kernels().samples(spec.conv() == null ? filters.transpose() : filters),
                kernels().samples(bias.reshape(1, -1)),
                exact.gain());
    }

    private INDArray masked(INDArray values) {
        if (maskArray != null && spec.conv() == null) {
            applyMask(values);
        }
        return values;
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
        return new FlatParameters(spec, gradientsFlattened.assign(0), kernels());
    }

    private Gradient gradientOfViews() {
        Gradient result = new DefaultGradient(gradientsFlattened);
        gradientViews.forEach((key, view) -> result.setGradientFor(key, view, new PsdParamInitializer(spec).order()));
        return result;
    }
}
