package org.psd4j.internal.layer;

import java.util.Optional;
import java.util.function.ObjIntConsumer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.geometry.DenseGeometry;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.kernel.Window;
import org.psd4j.internal.stage.Stage;
import org.psd4j.solver.internal.DenseMap;
import org.psd4j.solver.internal.LinearMap;

/**
 * Runs a function of code vectors over a batch, a chunk at a time, and shapes the result to match. It holds the shapes
 * of {@code PsdCoder}, apart from the mathematics. A batch of rank 2 is taken as patches, whatever the layer.
 */
public record CodeMaps(LayerSpec spec, Matrix atoms, LinearMap patchMap) {
    /** Codes the patches of some inputs, which have a row each. */
    public interface Coding {
        Codes codes(Matrix inputs, Window window);
    }

    /**
     * Samples that are each coded on their own, and what the dictionary does to their codes.
     *
     * @param targets a row for each patch or, if atoms at all positions rebuild an input together, for each input
     */
    public record Problem(LinearMap map, Matrix targets) {}

    public CodeMaps(LayerSpec spec, Matrix atoms) {
        this(spec, atoms, new DenseMap(atoms, true));
    }

    /** Whether an input of this rank is rebuilt by the atoms at all positions together. */
    public boolean isJoint(INDArray input) {
        Geometry geometry = geometryOf(input);
        return geometry.jointMap(atoms, geometry.windowOver(input)).isPresent();
    }

    /** How many code vectors each of these inputs has. */
    public int positions(INDArray input) {
        return geometryOf(input).windowOver(input).output().cells();
    }

    /** What has to be solved to code the patches of these inputs. */
    public Problem problem(Matrix inputs, Window window) {
        Optional<LinearMap> joint =
                window.isWhole() ? Optional.empty() : spec.geometry().jointMap(atoms, window);
        Matrix samples = joint.isPresent() ? inputs : inputs.patches(window).dense();
        return new Problem(joint.orElse(patchMap), spec.targets(samples));
    }

    /** Vectors or patches give batch × units; images give code maps. */
    public INDArray encode(INDArray input, Coding coding) {
        Geometry geometry = geometryOf(input);
        Layout output = codeLayout(geometry.windowOver(input));
        INDArray result = Nd4j.createUninitialized(kernels().dataType(), geometry.shapeOf(output, input.size(0)));
        forEachChunk(input, coding, (codes, from) -> output.write(codes.dense(), result, from));
        return result;
    }

    /** Hands over the codes of each chunk of inputs with its first input's place, perhaps on several threads. */
    public void forEachChunk(INDArray input, Coding coding, ObjIntConsumer<Codes> consumer) {
        Window window = geometryOf(input).windowOver(input);
        INDArray batch = kernels().arrays().contiguous(input);
        kernels().chunks().forEach((int) input.size(0), Stage.chunkSize(kernels(), codeLayout(window)), (from, to) -> {
            Matrix inputs = kernels().arrays().samples(batch, from, to);
            if (!Double.isFinite(inputs.sum())) {
                throw new IllegalArgumentException(
                        "%s was given NaN or infinity in samples %d to %d.".formatted(spec.label(), from, to - 1));
            }
            consumer.accept(coding.codes(inputs, window), from);
        });
    }

    /** Code vectors give vectors or patches; code maps give images. */
    public INDArray decode(INDArray codes) {
        Geometry geometry = geometryOf(codes);
        Layout layout = geometry.requireLayout(codes.shape(), spec.units(), "Pass this layer's codes.");
        Window window = geometry.convolution().windowGiving(layout.grid());
        INDArray result =
                Nd4j.createUninitialized(kernels().dataType(), geometry.shapeOf(window.image(), codes.size(0)));
        INDArray batch = kernels().arrays().contiguous(codes);
        Matrix weights = overlapWeights(geometry, window);
        kernels()
                .chunks()
                .forEach(
                        (int) codes.size(0),
                        Stage.chunkSize(kernels(), layout),
                        (from, to) -> layout.read(kernels(), batch, from, to)
                                .times(atoms)
                                .overlapAdd(window)
                                .timesRow(weights)
                                .writeTo(result, (long) from * weights.columns()));
        return result;
    }

    /** What the layer takes away from these inputs before it codes them, in the shape that {@link #decode} gives. */
    public INDArray removedMeans(INDArray input) {
        Geometry geometry = geometryOf(input);
        Window window = geometry.windowOver(input);
        Window covered = geometry.convolution().windowGiving(window.output());
        Matrix inputs = kernels().arrays().samples(input);
        Matrix samples = isJoint(input) ? inputs : inputs.patches(window).dense();
        Matrix means = samples.minus(spec.targets(samples));
        Matrix placed = isJoint(input) ? means : means.overlapAdd(covered).timesRow(overlapWeights(geometry, covered));
        return kernels().arrays().toArray(placed).reshape(geometry.shapeOf(covered.image(), input.size(0)));
    }

    private Geometry geometryOf(INDArray batch) {
        return batch.rank() == 2 ? DenseGeometry.ofPatches(spec.geometry()) : spec.geometry();
    }

    private Layout codeLayout(Window window) {
        return window.image().resized(spec.units(), window.output());
    }

    /** Patches that each rebuild their pixels in full are averaged; the atoms of a joint map are summed. */
    private Matrix overlapWeights(Geometry geometry, Window window) {
        if (geometry.jointMap(atoms, window).isPresent()) {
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
}
