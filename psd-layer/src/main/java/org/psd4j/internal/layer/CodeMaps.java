package org.psd4j.internal.layer;

import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.geometry.DenseGeometry;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.kernel.Window;
import org.psd4j.internal.stage.Stage;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.SupportFit;

/**
 * Runs a function of code vectors over a batch, a chunk at a time, and shapes the result to match. It holds the shapes
 * of {@code PsdCoder}, apart from the mathematics. A batch of rank 2 is taken as patches, whatever the layer.
 */
public final class CodeMaps {
    private final LayerSpec spec;
    private final SampleSpace space;
    private final Matrix atoms;
    private final LinearMap patchMap;
    private final boolean gaps;

    /** Codes the patches of some inputs, which have a row each. */
    public interface Coding extends BiFunction<Matrix, Window, Codes> {}

    /**
     * Samples that are each coded on their own, and what the dictionary does to their codes.
     *
     * @param targets a row for each patch or, if atoms at all positions rebuild an input together, for each input
     */
    public record Problem(LinearMap map, Matrix targets) {}

    CodeMaps(LayerSpec spec, SampleSpace space, Matrix atoms) {
        this(
                spec,
                space,
                atoms,
                new LinearMap(space.atoms(atoms)),
                spec.objective().gaps());
    }

    private CodeMaps(LayerSpec spec, SampleSpace space, Matrix atoms, LinearMap patchMap, boolean gaps) {
        this.spec = spec;
        this.space = space;
        this.atoms = atoms;
        this.patchMap = patchMap;
        this.gaps = gaps;
    }

    /** Returns the same, for inputs in which NaN marks a gap. */
    public CodeMaps withGaps() {
        if (spec.estimatesSpace()) {
            throw new IllegalArgumentException(spec.label()
                    + " whitens or normalises its samples, which takes all their values, so it cannot code gaps.");
        }
        return new CodeMaps(spec, space, atoms, patchMap, true);
    }

    /** The atoms as they are stored, in the units of the input. */
    public Matrix atoms() {
        return atoms;
    }

    /** The unit atoms that rebuild a {@link Problem}'s targets. */
    public Matrix targetAtoms() {
        return patchMap.atoms();
    }

    /** Returns the vector or patch that each code stands for. */
    public Matrix rebuild(Codes codes) {
        return space.withMean(codes.times(atoms));
    }

    /**
     * Returns the root mean square of what matching pursuit leaves of each patch. It is measured after whitening, but
     * at the patch's own contrast: once normalised, a deep scratch would count no more than a faint one.
     */
    public double[] unexplained(Matrix patches, int active) {
        Matrix targets = space.targets(patches);
        Codes codes = new SupportFit(targetAtoms(), false).pursue(targets, active);
        Matrix left = space.withDeviations(
                targets.minus(codes.times(targetAtoms())), spec.geometry().centred(patches));
        return Vectors.map(left.rowDots(left), square -> Math.sqrt(square / left.columns()));
    }

    /** Whether an input of this rank is rebuilt by the atoms at all positions together. */
    public boolean isJoint(INDArray input) {
        return geometryOf(input).isJoint();
    }

    /** How many code vectors each of these inputs has. */
    public int positions(INDArray input) {
        return geometryOf(input).windowOver(input).output().cells();
    }

    /** What has to be solved to code the patches of these inputs. */
    public Problem problem(Matrix inputs, Window window) {
        boolean joint = spec.geometry().isJoint() && !window.isWhole();
        Matrix targets = space.targets(joint ? inputs : inputs.patches(window).dense());
        return new Problem(
                (joint ? new LinearMap(atoms, window) : patchMap).seenThrough(targets), Gaps.zeroed(targets));
    }

    /** Vectors or patches give batch × units; images give code maps. */
    public INDArray encode(INDArray input, Coding coding) {
        Geometry geometry = geometryOf(input);
        Layout output = codeLayout(geometry.windowOver(input));
        INDArray result = Nd4j.createUninitialized(kernels().dataType(), geometry.shapeOf(output, input.size(0)));
        forEachChunk(input, coding, (codes, from) -> output.write(codes.dense(), result, from));
        return result;
    }

    /** Hands over the result for each chunk of inputs with its first input's place, perhaps on several threads. */
    public <T> void forEachChunk(INDArray input, BiFunction<Matrix, Window, T> work, ObjIntConsumer<T> consumer) {
        Window window = geometryOf(input).windowOver(input);
        INDArray batch = kernels().arrays().contiguous(input);
        kernels().chunks().forEach((int) input.size(0), Stage.chunkSize(kernels(), codeLayout(window)), (from, to) -> {
            Matrix inputs = kernels().arrays().samples(batch, from, to);
            requireUsable(inputs, from);
            consumer.accept(work.apply(inputs, window), from);
        });
    }

    /**
     * Code vectors give vectors or patches; code maps give images.
     *
     * @param input if given, whatever the layer took from it before coding is put back
     */
    public INDArray decode(INDArray codes, @Nullable INDArray input) {
        Geometry geometry = geometryOf(codes);
        Layout layout = geometry.requireLayout(codes.shape(), spec.units(), "Pass this layer's codes.");
        Window window = geometry.convolution().windowGiving(layout.grid());
        if (input != null
                && (input.size(0) != codes.size(0)
                        || !geometry.windowOver(input).output().equals(layout.grid()))) {
            throw new IllegalArgumentException("%s cannot have made codes of %s from an input of %s."
                    .formatted(spec.label(), Arrays.toString(codes.shape()), Arrays.toString(input.shape())));
        }
        INDArray result =
                Nd4j.createUninitialized(kernels().dataType(), geometry.shapeOf(window.image(), codes.size(0)));
        INDArray batch = kernels().arrays().contiguous(codes);
        INDArray originals = input == null ? null : kernels().arrays().contiguous(input);
        Matrix weights = overlapWeights(geometry, window);
        kernels().chunks().forEach((int) codes.size(0), Stage.chunkSize(kernels(), layout), (from, to) -> {
            Matrix patches = rebuild(layout.read(kernels(), batch, from, to));
            if (originals != null) {
                requireUsable(kernels().arrays().samples(originals, from, to), from);
            }
            Matrix images;
            if (originals == null) {
                images = patches.overlapAdd(window);
            } else if (isJoint(originals)) {
                images = space.restored(
                        patches.overlapAdd(window), kernels().arrays().samples(originals, from, to));
            } else {
                Rows samples = kernels().arrays().samples(originals, from, to).patches(geometry.windowOver(originals));
                images = space.restored(patches, samples.dense()).overlapAdd(window);
            }
            images.timesRow(weights).writeTo(result, (long) from * weights.columns());
        });
        return result;
    }

    private Geometry geometryOf(INDArray batch) {
        return batch.rank() == 2 ? DenseGeometry.ofPatches(spec.geometry()) : spec.geometry();
    }

    private Layout codeLayout(Window window) {
        return window.image().resized(spec.units(), window.output());
    }

    /** Patches that each rebuild their pixels in full are averaged; the atoms of a joint map are summed. */
    private Matrix overlapWeights(Geometry geometry, Window window) {
        if (geometry.isJoint()) {
            return kernels().filled(1, window.image().size(), 1);
        }
        double[] counts = kernels()
                .filled(window.output().cells(), atoms.columns(), 1)
                .overlapAdd(window)
                .toDoubles();
        return kernels().row(Vectors.map(counts, count -> count > 0 ? 1 / count : 0));
    }

    private Kernels kernels() {
        return atoms.kernels();
    }

    private void requireUsable(Matrix inputs, int first) {
        if (!LayerSpec.isUsable(inputs, gaps)) {
            throw new IllegalArgumentException("%s was given NaN or infinity in samples %d to %d."
                    .formatted(spec.label(), first, first + inputs.rows() - 1));
        }
    }
}
