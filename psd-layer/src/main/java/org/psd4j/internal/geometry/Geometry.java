package org.psd4j.internal.geometry;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Window;
import org.psd4j.options.Pooling;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.spi.Features;

/** Where a layer's units sit on its input. The defaults are those of a layer that codes each position on its own. */
public interface Geometry {
    /** How the filters slide over the input. */
    Convolution convolution();

    /** The rank of a batch of inputs. */
    int rank();

    /** Reads the shape of a batch of this {@link #rank}. */
    Layout layoutOf(long[] shape);

    /** The inverse of {@link #layoutOf}. */
    long[] shapeOf(Layout layout, long samples);

    /** Spells a batch's shape for messages, as in "[batch, 3, height, width]". */
    String describeShape(int channels);

    /** The shape of the filters and of the dictionary, as DL4J's own layer of this kind has its weights. */
    long[] filterShape(int units);

    /** The order of {@link #filterShape} in which each unit's values lie together. */
    default char filterOrder() {
        return 'c';
    }

    /** Whether a mask can hide single positions, and not only whole inputs. */
    default boolean masksPositions() {
        return false;
    }

    /** Returns this geometry if it pools each series over its whole length. */
    default Optional<SignalGeometry> pooledOverTime() {
        return Optional.empty();
    }

    /** The mask for the code maps, or for their pooled form, given that for the input. */
    default @Nullable INDArray outputMask(INDArray mask, @Nullable Pooling pooling) {
        return mask;
    }

    /**
     * Moves each series that is padded in front, or its mask, a few steps earlier, so that it starts where a stride and
     * a pool do, as it would alone. With {@code back}, a gradient is moved the other way.
     */
    default INDArray onGrid(INDArray values, @Nullable INDArray mask, @Nullable Pooling pooling, boolean back) {
        return values;
    }

    /** Returns inputs or outputs with zeros where their mask is zero, if this geometry's masks hide positions. */
    default INDArray hide(INDArray values, @Nullable INDArray mask) {
        return values;
    }

    /** Puts zeros, in place, where the input's mask hides the layer's outputs or their gradient. */
    default INDArray hideOutputs(INDArray outputs, INDArray mask, @Nullable Pooling pooling) {
        return outputs.rank() == 3
                ? outputs.assign(hide(outputs, outputMask(onGrid(mask, mask, pooling, false), pooling)))
                : outputs;
    }

    /** Returns the training samples of a window that a mask leaves, by their place among all of them. */
    default int[] unmasked(Window window, INDArray mask) {
        throw new IllegalArgumentException(Features.NO_MASKS);
    }

    /**
     * Returns training samples without the means that the layer ignores, as the dictionary is to rebuild them. Gaps
     * stay.
     */
    default Matrix centred(Matrix samples) {
        if (!convolution().centred()) {
            return samples;
        }
        Matrix centred = samples.centredGroups(valuesPerMean(samples));
        return Gaps.areIn(centred) ? samples.minus(means(samples)) : centred;
    }

    /**
     * Gives each value of some samples with gaps the mean that the layer takes from it, which is that of the known
     * values.
     */
    default Matrix means(Matrix samples) {
        return new Gaps(samples).means(convolution().centred() ? valuesPerMean(samples) : 0);
    }

    /** A crop is longer than a patch, and has one mean. */
    private int valuesPerMean(Matrix samples) {
        return samples.columns() == atomLength() ? valuesPerMean() : samples.columns();
    }

    /** {@link #valuesPerMean}, or 0 if the layer removes no means. */
    default int valuesPerRemovedMean() {
        return convolution().centred() ? valuesPerMean() : 0;
    }

    /** Whether each input is one training sample, and has one code vector. */
    default boolean codesWholeInputs() {
        return false;
    }

    /** Says what one unit sees, as in "5x5 over 3 channels". */
    default String describeField() {
        return convolution().kernel() + " over " + convolution().channels() + " channels";
    }

    default int atomLength() {
        return convolution().channels() * convolution().kernel().cells();
    }

    /** How many input values there are for each code vector. */
    default int valuesPerCode() {
        return atomLength();
    }

    /** How many neighbouring values of a patch share the mean that a centred layer removes. */
    default int valuesPerMean() {
        return atomLength();
    }

    /** The length of a training sample. */
    default int sampleLength() {
        return atomLength();
    }

    /** How many training samples make a step, unless the user says. */
    default int samplesPerStep() {
        return 128;
    }

    /** Cuts an input into training samples. */
    default List<Window> trainingSamples(Layout input) {
        return List.of(convolution().window(input));
    }

    /** What these atoms do to the codes of training samples. */
    default LinearMap map(Matrix atoms) {
        return new LinearMap(atoms);
    }

    /** Whether the atoms at all positions rebuild an input together. Otherwise each position rebuilds its own patch. */
    default boolean isJoint() {
        return false;
    }

    /**
     * Checks the shape of a batch of inputs or codes, and returns its layout.
     *
     * @param advice ends the message if the shape is wrong
     */
    default Layout requireLayout(long[] shape, int channels, String advice) {
        if (shape.length != rank()
                || Arrays.stream(shape).anyMatch(size -> size == 0)
                || layoutOf(shape).channels() != channels) {
            throw new IllegalArgumentException("%s expects %s but got %s. %s"
                    .formatted(convolution().label(), describeShape(channels), Arrays.toString(shape), advice));
        }
        return layoutOf(shape);
    }

    /** Checks the shape of a batch of inputs, and slides the filters over it. */
    default Window windowOver(INDArray input) {
        return convolution()
                .window(requireLayout(input.shape(), convolution().channels(), "Set nIn or use setInputType."));
    }
}
