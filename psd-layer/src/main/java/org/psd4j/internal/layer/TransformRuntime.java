package org.psd4j.internal.layer;

import java.util.function.Function;
import org.deeplearning4j.nn.api.MaskState;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.NoParamLayer;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.AbstractLayer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.jspecify.annotations.Nullable;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.stage.Transform;
import org.psd4j.spi.Workers;

/** Runs a {@link Transform} as a DL4J layer. */
public final class TransformRuntime extends AbstractLayer<NoParamLayer> {
    private static final long serialVersionUID = 1;

    private final transient Transform transform;
    private final transient Function<long[], Shapes> shapes;

    /** How the transform sees one input and one output, and the shape of a batch of outputs. */
    public record Shapes(Layout input, Layout output, long[] outputShape) {}

    /** {@code shapes} takes the shape of a batch of inputs, and throws if the layer cannot take that. */
    public TransformRuntime(
            NeuralNetConfiguration conf, DataType dataType, Transform transform, Function<long[], Shapes> shapes) {
        super(conf, dataType);
        this.transform = transform;
        this.shapes = shapes;
    }

    @Override
    public INDArray activate(boolean training, LayerWorkspaceMgr workspaces) {
        assertInputSet(false);
        Shapes seen = shapes.apply(input.shape());
        INDArray output = workspaces.createUninitialized(ArrayType.ACTIVATIONS, dataType, seen.outputShape(), 'c');
        Kernels kernels = Kernels.forType(dataType);
        INDArray batch = kernels.arrays().contiguous(input);
        forEachChunk(
                kernels,
                seen,
                (from, to) -> transform.forward(kernels, seen.input(), batch, from, to, seen.output(), output));
        return output;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray epsilon, LayerWorkspaceMgr workspaces) {
        assertInputSet(true);
        Shapes seen = shapes.apply(input.shape());
        Kernels kernels = Kernels.forType(dataType);
        INDArray outputGradient = kernels.arrays().contiguous(epsilon);
        INDArray result = workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, dataType, input.shape(), 'c');
        INDArray batch = kernels.arrays().contiguous(input);
        forEachChunk(kernels, seen, (from, to) -> {
            Matrix maps = seen.input().read(kernels, batch, from, to);
            Matrix gradient = seen.output().read(kernels, outputGradient, from, to);
            seen.input().write(transform.backward(maps, seen.input().grid(), gradient), result, from);
        });
        return new Pair<>(new DefaultGradient(), result);
    }

    @Override
    public Pair<INDArray, MaskState> feedForwardMaskArray(@Nullable INDArray mask, MaskState state, int batchSize) {
        return new Pair<>(mask == null ? null : transform.mask(mask), state);
    }

    private void forEachChunk(Kernels kernels, Shapes seen, Workers.Chunk work) {
        kernels.chunks()
                .forEach((int) input.size(0), kernels.chunks().size(seen.input().size()), work);
    }

    @Override
    public boolean isPretrainLayer() {
        return false;
    }

    @Override
    public void clearNoiseWeightParams() {}
}
