package org.psd4j;

import java.util.Collections;
import java.util.Map;
import java.util.OptionalInt;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.FeedForwardToCnnPreProcessor;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.Support;
import org.psd4j.internal.kernel.Window;
import org.psd4j.internal.layer.CodeMaps;
import org.psd4j.internal.layer.FlatParameters;
import org.psd4j.internal.layer.LayerSpec;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.predictor.FilterBank;
import org.psd4j.internal.training.CodeStep;
import org.psd4j.internal.training.Objective;
import org.psd4j.solver.Solution;
import org.psd4j.solver.SparseSolver;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.Stopping;
import org.psd4j.solver.internal.SupportFit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The codes and dictionary of one PSD layer. A coder is a snapshot: later training does not change it, and many threads
 * may use it at once.
 *
 * <p>Inputs are that layer's own. Vectors of [batch, nIn] give codes of [batch, units]. A convolutional layer takes
 * images and gives code maps, before any rectifying or pooling, or takes patches as rows, listed by channel, row and
 * column. Arrays come back as DOUBLE from a DOUBLE network and otherwise as FLOAT. Every method throws {@link
 * IllegalArgumentException} for an input of the wrong shape, or one that holds infinity, or NaN
 * that cannot mark a {@link #masked gap}.
 *
 * <p>If the layer normalises or whitens, so does the coder: it takes the same inputs, and measures ‖y − Bz‖ after both.
 */
public final class PsdCoder {
    private static final Logger LOG = LoggerFactory.getLogger(PsdCoder.class);

    private final LayerSpec spec;
    private final @Nullable FeedForwardToCnnPreProcessor flatImages;
    private final CodeMaps maps;
    private final Kernels kernels;
    private final FilterBank bank;
    private final CodeStep precise;
    private final BasePsdLayer settings;
    private final @Nullable INDArray mask;
    private final double lambda;
    private final boolean fineTuned;
    private final AtomicBoolean warnedOfFineTuning = new AtomicBoolean();
    private final AtomicBoolean warnedOfCap = new AtomicBoolean();
    private final Map<SparseSolver, SparseSolver.Prepared> solvers = Collections.synchronizedMap(new WeakHashMap<>());

    private PsdCoder(PsdRuntime layer, @Nullable InputPreProcessor below) {
        flatImages = below instanceof FeedForwardToCnnPreProcessor flat ? flat : null;
        spec = layer.spec();
        kernels = layer.kernels();
        FlatParameters parameters = layer.parameters();
        Objective objective = spec.objective();
        maps = parameters.codeMaps();
        bank = parameters.bank();
        precise = objective
                .with(objective.codeStep().alpha(), Stopping.precise(kernels.dataType()))
                .codeStep();
        settings = (BasePsdLayer) layer.layerConf().clone();
        mask = null;
        lambda = parameters.lambda();
        fineTuned = parameters.fineTuned();
    }

    private PsdCoder(PsdCoder whole, INDArray mask) {
        this.mask = mask;
        maps = whole.maps.withGaps();
        kernels = whole.kernels;
        bank = kernels.memory().unscoped(whole.bank::withGaps);
        spec = whole.spec;
        flatImages = whole.flatImages;
        precise = whole.precise;
        settings = whole.settings;
        lambda = whole.lambda;
        fineTuned = whole.fineTuned;
    }

    /**
     * Takes a layer of a {@code MultiLayerNetwork} or {@code ComputationGraph}, frozen or not, by index.
     *
     * @return a snapshot of it
     * @throws IllegalArgumentException if there is no such PSD layer
     */
    public static PsdCoder of(Model network, int index) {
        Network layers = Network.of(network);
        return of(layers, layers.layer(index));
    }

    /**
     * Takes a layer by name.
     *
     * @return a snapshot of it
     * @throws IllegalArgumentException if there is no such PSD layer
     */
    public static PsdCoder of(Model network, String name) {
        Network layers = Network.of(network);
        return of(layers, layers.layer(name));
    }

    private static PsdCoder of(Network network, Layer layer) {
        PsdRuntime psd = PsdRuntime.unwrap(layer)
                .orElseThrow(() ->
                        new IllegalArgumentException("Layer \"" + Network.nameOf(layer) + "\" is not a PSD layer."));
        return psd.kernels().memory().unscoped(() -> new PsdCoder(psd, network.preProcessorOf(layer)));
    }

    /**
     * Returns a coder for inputs with gaps. Only the known values count in ‖y − Bz‖² and in a patch's mean, so {@link
     * #reconstruct(INDArray, INDArray)} fills the gaps. A layer that was built with {@code gaps(true)} takes NaN as a
     * gap without this.
     *
     * @param mask 1 for each known value and 0 for each gap, in the shape of the inputs. An axis of length 1 stands for
     *     all of theirs
     * @throws IllegalArgumentException if the layer whitens or normalises its samples
     */
    public PsdCoder masked(INDArray mask) {
        return new PsdCoder(this, mask.detach().dup());
    }

    /** {@return F(y), the layer's own forward pass} Only the threshold and top-k encoders give exact zeros. */
    public INDArray predictCodes(INDArray input) {
        return maps.encode(shaped(input), this::predict);
    }

    /** {@return the codes that minimise equation 4, which stay near the prediction} */
    public INDArray optimalCodes(INDArray input) {
        return maps.encode(shaped(input), this::optimal);
    }

    /**
     * {@return the codes that minimise ‖y − Bz‖² + λ‖z‖₁, which ignore the predictor} The solver is chosen as in
     * {@link SparseSolver#automatic}. For a top-k
     * layer they are the {@link #pursuitCodes} with as many units.
     */
    public INDArray exactCodes(INDArray input) {
        return maps.encode(shaped(input), this::exact);
    }

    /**
     * Codes each vector or patch with a given solver, with the layer's λ and penalty.
     *
     * @return the solver's codes
     * @throws IllegalArgumentException for the images of a layer that was trained on crops, which are one problem each
     */
    public INDArray exactCodes(INDArray input, SparseSolver solver) {
        requireSeparatePatches(input, solver.toString());
        SparseSolver.Prepared prepared = solvers.computeIfAbsent(
                solver,
                chosen -> settings.penalising(chosen)
                        .prepare(kernels.arrays().toArray(maps.targetAtoms().transposed())));
        return maps.encode(shaped(input), (inputs, window) -> {
            CodeMaps.Problem problem = maps.problem(inputs, window);
            INDArray signals = kernels.arrays().toArray(problem.targets());
            Matrix known = problem.map().known();
            Solution solution = known == null
                    ? prepared.solve(signals, lambda)
                    : prepared.solve(signals, kernels.arrays().toArray(known), lambda);
            return kernels.arrays().samples(solution.codes());
        });
    }

    /** {@return the {@link #predictCodes predicted codes}, which a top-k layer never writes out in full} */
    public SparseCodes sparseCodes(INDArray input) {
        return sparse(input, this::predict);
    }

    /** {@return the {@link #optimalCodes}, as indices and values} */
    public SparseCodes sparseOptimalCodes(INDArray input) {
        return sparse(input, this::optimal);
    }

    /** {@return the {@link #exactCodes(INDArray) exact codes}, as indices and values} */
    public SparseCodes sparseExactCodes(INDArray input) {
        return sparse(input, this::exact);
    }

    /**
     * Codes by orthogonal matching pursuit, which takes one matrix product for each active unit.
     *
     * @return codes with at most {@code active} units in a row
     * @throws IllegalArgumentException if that is not from 1 to the number of units
     */
    public SparseCodes pursuitCodes(INDArray input, int active) {
        requireSeparatePatches(input, "matching pursuit");
        if (active < 1 || active > spec.units()) {
            throw new IllegalArgumentException(
                    "Matching pursuit needs from 1 to %d active units, but got %d.".formatted(spec.units(), active));
        }
        return sparse(input, (inputs, window) -> {
            CodeMaps.Problem problem = maps.problem(inputs, window);
            return problem.map().pursue(problem.targets(), active, settings.isNonNegative());
        });
    }

    /** {@return the {@link #predictCodes predicted codes} after a {@link #refit}, as an array} */
    public INDArray refitCodes(INDArray input) {
        requireSeparatePatches(input, "a refit");
        return maps.encode(shaped(input), (inputs, window) -> {
            SparseCodes chunk = new SparseCodes(inputs.rows() * window.output().cells(), spec.units());
            chunk.set(0, predict(inputs, window));
            refit(chunk, maps.problem(inputs, window), chunk, 0);
            return kernels.arrays().samples(chunk.toDense());
        });
    }

    /**
     * Keeps each code's units, and gives them the values that best rebuild its input, by least squares.
     *
     * @return codes with no units that {@code codes} lacks
     * @throws IllegalArgumentException if the codes are not of this input's shape, or one has more units than inputs
     */
    public SparseCodes refit(SparseCodes codes, INDArray input) {
        requireSeparatePatches(input, "a refit");
        int positions = maps.positions(shaped(input));
        requireShape(codes, Math.toIntExact(input.size(0) * positions));
        SparseCodes fitted = new SparseCodes(codes.rows(), codes.units());
        maps.forEachChunk(
                shaped(input), maps::problem, (problem, from) -> refit(codes, problem, fitted, from * positions));
        return fitted;
    }

    /**
     * Returns Bz. Code maps give images of the size that their patches cover: overlapping patches are averaged, and the
     * atoms of a convolutional dictionary are summed. A layer with {@code removePatchMean} codes each patch less its
     * mean, so the result lacks those means and, with {@code normalizePatches}, the deviations: {@link
     * #reconstruct(INDArray, INDArray)} puts them back. A layer that whitens adds the mean of its training samples.
     *
     * @return vectors, patches or images, in the layer's own format
     */
    public INDArray reconstruct(INDArray codes) {
        warnIfFineTuned();
        return maps.decode(codes, null);
    }

    /** {@return Bz, with any means and deviations that the layer removed from the input of these codes} */
    public INDArray reconstruct(INDArray codes, INDArray input) {
        warnIfFineTuned();
        return maps.decode(codes, shaped(input));
    }

    /** {@return Bz as [rows, inputs]: a vector or a patch for each code} */
    public INDArray reconstruct(SparseCodes codes) {
        requireShape(codes, codes.rows());
        warnIfFineTuned();
        int width = maps.atoms().columns();
        INDArray result = Nd4j.create(kernels.dataType(), codes.rows(), width);
        kernels.chunks().forEach(codes.rows(), 16, (from, to) -> {
            for (int row = from; row < to; row++) {
                int[] units = codes.indices(row);
                Codes code = units.length == 0
                        ? kernels.filled(1, codes.units(), 0)
                        : new SparseMatrix(
                                new Support(units, 1, units.length, codes.units()), kernels.row(codes.doubles(row)));
                maps.rebuild(code).writeTo(result, (long) row * width);
            }
        });
        return result;
    }

    /**
     * {@return a copy of B: [inputs, units], in the input's own space} Training keeps its columns at unit length, as
     * measured after any whitening.
     */
    public INDArray dictionary() {
        return kernels.arrays().toArray(maps.atoms().transposed());
    }

    /** {@return the λ in force, fixed or adapted, in the units of the layer's input} It is 0 for a top-k layer. */
    public double lambda() {
        return lambda;
    }

    /** {@return how many units every code has, if this is a top-k layer} */
    public OptionalInt active() {
        return precise.sparsity().fixedCount();
    }

    /** {@return whether the predictor has moved since pretraining, and so no longer matches the dictionary} */
    public boolean isFineTuned() {
        return fineTuned;
    }

    private SparseCodes sparse(INDArray input, CodeMaps.Coding coding) {
        INDArray batch = shaped(input);
        int positions = maps.positions(batch);
        SparseCodes result = new SparseCodes(Math.toIntExact(input.size(0) * positions), spec.units());
        maps.forEachChunk(batch, coding, (codes, from) -> result.set(from * positions, codes));
        return result;
    }

    private Codes predict(Matrix inputs, Window window) {
        return bank.predict(inputs.patches(window));
    }

    private Codes optimal(Matrix inputs, Window window) {
        warnIfFineTuned();
        CodeMaps.Problem problem = maps.problem(inputs, window);
        return checked(precise.optimalCodes(problem.map(), problem.targets(), predict(inputs, window), lambda));
    }

    private Codes exact(Matrix inputs, Window window) {
        CodeMaps.Problem problem = maps.problem(inputs, window);
        return checked(precise.sparsity().minimizeAlone(problem.map(), problem.targets(), lambda));
    }

    /** Refits the rows of the codes from {@code first} on, one for each target. */
    private void refit(SparseCodes codes, CodeMaps.Problem problem, SparseCodes result, int first) {
        Matrix targets = problem.targets();
        SupportFit leastSquares = new SupportFit(
                maps.targetAtoms(), settings.isNonNegative(), problem.map().known());
        for (int row = 0; row < targets.rows(); row++) {
            int[] units = codes.indices(first + row);
            if (units.length > targets.columns() && units.length == spec.units() && active().isEmpty()) {
                throw new IllegalArgumentException(
                        ("%s gave a code that uses all %d units for %d inputs, so there is no support to refit on."
                                        + " Keep the largest few with `topK(...)`.")
                                .formatted(spec.label(), units.length, targets.columns()));
            }
            int at = row;
            double[] values = units.length == 0
                    ? new double[0]
                    : kernels.memory().scoped(() -> leastSquares.fit(units, targets, at));
            result.set(first + row, units, values);
        }
    }

    private Codes checked(InnerLoop.Result result) {
        if (result.unconverged() > 0 && !warnedOfCap.getAndSet(true)) {
            LOG.warn("{}: some codes stopped at the iteration cap, short of their minimum.", spec.label());
        }
        return result.codes();
    }

    private void requireShape(SparseCodes codes, int rows) {
        if (codes.rows() != rows || codes.units() != spec.units()) {
            throw new IllegalArgumentException("%s expects codes of [%d, %d] but got [%d, %d]."
                    .formatted(spec.label(), rows, spec.units(), codes.rows(), codes.units()));
        }
    }

    private void requireSeparatePatches(INDArray input, String method) {
        if (maps.isJoint(shaped(input))) {
            throw new IllegalArgumentException(spec.label() + " has a convolutional dictionary, so " + method
                    + " cannot code its images patch by patch. Use exactCodes(images).");
        }
    }

    private void warnIfFineTuned() {
        if (fineTuned && !warnedOfFineTuning.getAndSet(true)) {
            LOG.warn(
                    "{} has been fine-tuned, which moves the predictor and not the dictionary, so predicted"
                            + " codes no longer fit the dictionary. Exact codes still do.",
                    spec.label());
        }
    }

    /** A {@code convolutionalFlat} network takes each image as a row. Rows of any other width are patches. */
    private INDArray shaped(INDArray given) {
        INDArray input = mask == null ? given : Gaps.marked(given, mask);
        if (flatImages == null
                || input.rank() != 2
                || input.size(1) == maps.atoms().columns()) {
            return input;
        }
        long[] shape = {
            input.size(0), flatImages.getNumChannels(), flatImages.getInputHeight(), flatImages.getInputWidth()
        };
        return input.size(1) == shape[1] * shape[2] * shape[3] ? input.reshape('c', shape) : input;
    }
}
