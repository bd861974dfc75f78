package org.psd4j.zoo.job;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.psd4j.BasePsdLayer;
import org.psd4j.Conv1dPsdLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdKernels;
import org.psd4j.zoo.internal.NetworkLayers;
import org.psd4j.zoo.internal.Stacks;

/**
 * The bytes that pretraining a network needs, worked out from its configuration alone. Both figures are lower bounds,
 * so that a run which could finish is not refused.
 *
 * @param step what the largest layer's training step holds, which the vector kernels keep on the heap
 * @param total that, and the arrays that ND4J keeps outside the heap
 */
record MemoryEstimate(double step, double total) {
    /** ND4J holds each parameter, its gradient and Adam's two moments. */
    private static final int ARRAYS_PER_PARAMETER = 4;

    /** A step holds a copy of each parameter, and its gradient. */
    private static final int STEP_ARRAYS_PER_PARAMETER = 2;

    /** A step holds each code's prediction, correlation, solver's iterates, error and gradient. */
    private static final int STEP_ARRAYS_PER_CODE = 6;

    /** A convolutional layer trains on a sample of at most this many patches, so no step is larger. */
    private static final int MOST_PATCHES = 102_400;

    /** Estimates for samples of this shape, read {@code perRead} at a time, and steps of rows or patches. */
    static MemoryEstimate of(MultiLayerConfiguration network, int[] shape, int samples, int perRead, int perStep) {
        List<InputType> outputs = network.getLayerActivationTypes(Stacks.inputType(shape));
        return of(NetworkLayers.configured(network), outputs, shape, samples, perRead, perStep);
    }

    static MemoryEstimate of(ComputationGraphConfiguration graph, int[] shape, int samples, int perRead, int perStep) {
        Collection<InputType> outputs =
                graph.getLayerActivationTypes(Stacks.inputType(shape)).values();
        return of(NetworkLayers.configured(graph), outputs, shape, samples, perRead, perStep);
    }

    private static MemoryEstimate of(
            Collection<Layer> layers,
            Collection<InputType> outputs,
            int[] shape,
            int samples,
            int perRead,
            int perStep) {
        double sampleValues = Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b);
        double widestOutput = outputs.stream()
                .mapToDouble(output -> (double) output.arrayElementsPerExample())
                .max()
                .orElse(0);
        double parameters = 0;
        double step = 0;
        for (Layer layer : layers) {
            if (layer instanceof BasePsdLayer psd) {
                double own = (double) layer.initializer().numParams(layer);
                double units = psd.units();
                double available = psd instanceof ConvPsdLayer || psd instanceof Conv1dPsdLayer
                        ? Math.min(MOST_PATCHES, (double) samples * sampleValues / shape[0])
                        : samples;
                double codes = units * Math.min(perStep, available);
                step = Math.max(step, STEP_ARRAYS_PER_PARAMETER * own + STEP_ARRAYS_PER_CODE * codes);
                parameters += own;
            }
        }
        double batch = Math.min(perRead, samples) * Math.max(sampleValues, widestOutput);
        return new MemoryEstimate(
                Float.BYTES * step, Float.BYTES * (ARRAYS_PER_PARAMETER * parameters + Math.max(step, batch)));
    }

    /** Throws {@link IllegalStateException} unless both the machine and the heap are large enough. */
    void requireAvailable() {
        long machine =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        long heap = Runtime.getRuntime().maxMemory();
        if (total > machine) {
            throw refusal("Training needs at least %.2f GB of memory, and this machine has %.2f GB.", total, machine);
        }
        if (step > heap && !PsdKernels.name().equals("nd4j")) {
            throw refusal(
                    "Training needs at least %.2f GB of heap memory, and Java may use %.2f GB, which -Xmx raises.",
                    step, heap);
        }
    }

    private static IllegalStateException refusal(String format, double needed, long available) {
        return new IllegalStateException(String.format(Locale.ROOT, format, needed / 1e9, (double) available / 1e9)
                + " Use fewer units, or a smaller kernel, image size or batch size.");
    }
}
