package org.psd4j;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Window;
import org.psd4j.internal.layer.CodeMaps;
import org.psd4j.internal.layer.LayerSpec;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.predictor.FilterBank;
import org.psd4j.internal.training.Objective;
import org.psd4j.internal.training.Parameters;
import org.psd4j.solver.SparseSolver;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.Stopping;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The codes and dictionary of one PSD layer. A coder is a snapshot: later training does not change it, and many threads
 * may use it at once.
 *
 * <p>Inputs are that layer's own. Vectors of batch × nIn give codes of batch × units. A convolutional layer takes
 * images and gives code maps, before any rectifying or pooling, or takes patches as rows, listed by channel, row and
 * column. Results are DOUBLE for a DOUBLE network and otherwise FLOAT.
 */
public final class PsdCoder {
    private static final Logger LOG = LoggerFactory.getLogger(PsdCoder.class);

    private final LayerSpec spec;
    private final CodeMaps maps;
    private final Kernels kernels;
    private final FilterBank bank;
    private final Matrix atoms;
    private final double lambda;
    private final boolean fineTuned;
    private final AtomicBoolean warned = new AtomicBoolean();

    private final Map<SparseSolver, SparseSolver.Prepared> solvers = Collections.synchronizedMap(new WeakHashMap<>());

    private PsdCoder(PsdRuntime layer) {
        spec = layer.spec();
        kernels = layer.kernels();
        Parameters parameters = layer.parameters().read();
        atoms = parameters.weights().atoms();
        maps = new CodeMaps(spec, atoms);
        bank = spec.objective().bank(parameters.weights().predictor(), () -> atoms);
        lambda = parameters.lambda();
        fineTuned = layer.parameters().fineTuned();
    }

    /** Takes a layer of a {@code MultiLayerNetwork} or {@code ComputationGraph}, frozen or not, by index. */
    public static PsdCoder of(Model network, int index) {
        return of(Network.of(network).layer(index));
    }

    /** Takes a layer by name. */
    public static PsdCoder of(Model network, String name) {
        return of(Network.of(network).layer(name));
    }

    private static PsdCoder of(Layer layer) {
        PsdRuntime psd = PsdRuntime.unwrap(layer)
                .orElseThrow(() ->
                        new IllegalArgumentException("Layer \"" + Network.nameOf(layer) + "\" is not a PSD layer."));
        return psd.kernels().memory().unscoped(() -> new PsdCoder(psd));
    }

    /** Returns F(y), equation 3: one matrix product, and no exact zeros. */
    public INDArray predictCodes(INDArray input) {
        return maps.encode(input, this::predict);
    }

    /** Returns the codes that minimise equation 4, which stay near the prediction. */
    public INDArray optimalCodes(INDArray input) {
        warnIfFineTuned();
        return minimize(input, spec.objective().codeStep().alpha());
    }

    /** Returns the codes that minimise ‖y − Bz‖² + λ‖z‖₁, which ignore the predictor. FISTA finds them. */
    public INDArray exactCodes(INDArray input) {
        return minimize(input, 0);
    }

    /**
     * Returns the codes that this solver finds for each vector or patch. The images of a layer that was trained on
     * crops are one problem each, which only {@link #exactCodes(INDArray)} solves.
     */
    public INDArray exactCodes(INDArray input, SparseSolver solver) {
        if (maps.isJoint(input)) {
            throw new IllegalArgumentException(spec.label() + " has a convolutional dictionary, so " + solver
                    + " cannot code its images patch by patch. Use exactCodes(images).");
        }
        SparseSolver.Prepared prepared = solvers.computeIfAbsent(solver, chosen -> chosen.prepare(dictionary()));
        return maps.encode(input, (inputs, window) -> {
            INDArray signals =
                    kernels.arrays().toArray(maps.problem(inputs, window).targets());
            return kernels.arrays().samples(prepared.solve(signals, lambda).codes());
        });
    }

    /**
     * Returns Bz. Code maps give images of the size that their patches cover: overlapping patches are averaged, and the
     * atoms of a convolutional dictionary are summed. A layer with {@code removePatchMean} codes
     * each patch less its mean, so the result lacks those means: {@link #reconstruct(INDArray, INDArray)} adds them.
     */
    public INDArray reconstruct(INDArray codes) {
        warnIfFineTuned();
        return maps.decode(codes);
    }

    /** Returns {@link #reconstruct(INDArray)}, plus any means that the layer removed from the input of these codes. */
    public INDArray reconstruct(INDArray codes, INDArray input) {
        return reconstruct(codes).addi(maps.removedMeans(input));
    }

    /** Returns a copy of B: inputs × units, with unit columns. */
    public INDArray dictionary() {
        return kernels.arrays().toArray(atoms.transposed());
    }

    /** Returns the λ in force, fixed or adapted, in the units of the layer's input. */
    public double lambda() {
        return lambda;
    }

    /** Returns whether the predictor has moved since pretraining, and so no longer matches the dictionary. */
    public boolean isFineTuned() {
        return fineTuned;
    }

    private Codes predict(Matrix inputs, Window window) {
        return bank.predict(inputs.patches(window));
    }

    private INDArray minimize(INDArray input, double alpha) {
        Objective objective = spec.objective().with(alpha, Stopping.precise(kernels.dataType()));
        AtomicInteger unconverged = new AtomicInteger();
        INDArray codes = maps.encode(input, (inputs, window) -> {
            CodeMaps.Problem problem = maps.problem(inputs, window);
            Codes start = alpha == 0
                    ? kernels.filled(inputs.rows() * window.output().cells(), spec.units(), 0)
                    : predict(inputs, window);
            InnerLoop.Result result =
                    objective.codeStep().optimalCodes(problem.map(), problem.targets(), start, lambda);
            unconverged.addAndGet(result.unconverged());
            return result.codes();
        });
        if (unconverged.get() > 0) {
            LOG.warn("{}: {} codes stopped at the iteration cap, short of their minimum.", spec.label(), unconverged);
        }
        return codes;
    }

    private void warnIfFineTuned() {
        if (fineTuned && !warned.getAndSet(true)) {
            LOG.warn(
                    "{} has been fine-tuned, which moves the predictor and not the dictionary, so predicted"
                            + " codes no longer fit the dictionary. Exact codes still do.",
                    spec.label());
        }
    }
}
