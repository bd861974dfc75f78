package org.psd4j;

import java.util.Arrays;
import java.util.Objects;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.InputTypeUtil;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonInclude;
import org.psd4j.internal.geometry.Convolution;
import org.psd4j.internal.geometry.SignalGeometry;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.stage.TimeSummary;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/**
 * A PSD layer that slides along time. It takes DL4J's recurrent input, of any length, and feeds recurrent layers,
 * {@code GlobalPoolingLayer} or {@code RnnOutputLayer}. It pretrains on patches of its input.
 *
 * <p>Under a feature mask, masked steps count as zeros, and a position stays unmasked if the series would have it
 * without them. In Truncate and Causal mode, and in Same mode at stride 1, a padded series thus gives what it gives
 * alone.
 *
 * <pre>{@code
 * new Conv1dPsdLayer.Builder(9).nOut(64).dilation(2).convolutionMode(ConvolutionMode.Causal).build();
 * }</pre>
 */
public final class Conv1dPsdLayer extends BasePsdLayer {
    private static final long serialVersionUID = 1;

    private int kernelSize = 1;
    private int stride = 1;
    private int padding;
    private int[] dilation = {1};
    private ConvolutionMode convolutionMode = ConvolutionMode.Truncate;
    private RNNFormat dataFormat = RNNFormat.NCW;
    private boolean removePatchMean;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private boolean normalizePatches;

    private @Nullable Pooling pooling;
    private boolean poolOverTime;

    /** For JSON. */
    private Conv1dPsdLayer() {}

    private Conv1dPsdLayer(Builder builder) {
        super(builder);
        kernelSize = builder.kernelSize;
        stride = builder.stride;
        padding = builder.padding;
        dilation = builder.dilation.clone();
        convolutionMode = builder.convolutionMode;
        dataFormat = builder.dataFormat;
        normalizePatches = builder.normalizePatches;
        removePatchMean = builder.removePatchMean || normalizePatches;
        pooling = builder.pooling;
        poolOverTime = builder.poolOverTime;
        sliding().requireValid(this);
        Sliding.requireAtLeast(this, "dilation", dilation, 1);
        require(!removePatchMean || kernelSize > 1, "would have nothing left of a 1-step patch without its mean");
        require(
                pooling == null || pooling.height() == 1 || pooling.height() == pooling.width(),
                "pools along time alone, but got %s. Use Pooling.max(size) or Pooling.average(size)",
                pooling);
        require(
                poolOverTime || dilation.length == 1,
                "can have several dilations only with poolOverTime(true). Otherwise merge a layer for each in a graph");
        require(
                !poolOverTime || !isGroupLengths(),
                "pools single units over time, so `groupLengths(true)` cannot apply");
        require(!poolOverTime || pooling == null, "takes pooling(...) or poolOverTime(true), but got both");
        require(
                !poolOverTime || getRectifier() != Rectifier.NONE || isNonNegative(),
                "needs a rectifier, or non-negative codes, to pool over time");

        finish(builder);
    }

    private Sliding sliding() {
        return new Sliding(new int[] {kernelSize}, new int[] {stride}, new int[] {padding}, convolutionMode);
    }

    @Override
    SignalGeometry geometry() {
        Convolution convolution =
                sliding().convolution(this, dataFormat == RNNFormat.NCW, removePatchMean, dilation[0]);
        return new SignalGeometry(convolution, Arrays.stream(dilation).boxed().toList(), poolOverTime);
    }

    @Override
    boolean normalizesPatches() {
        return normalizePatches;
    }

    @Override
    @Nullable
    Pooling pooling() {
        return pooling == null ? null : new Pooling(pooling.kind(), 1, pooling.width(), 1, pooling.horizontalStride());
    }

    /** {@return the number of taps in a filter} */
    public int getKernelSize() {
        return kernelSize;
    }

    /** {@return the steps from one position to the next} */
    public int getStride() {
        return stride;
    }

    /** {@return the zeros at each end} */
    public int getPadding() {
        return padding;
    }

    /** {@return the steps between taps, for each dilation} */
    public int[] getDilation() {
        return dilation.clone();
    }

    /** {@return how the ends of the input are treated} */
    public ConvolutionMode getConvolutionMode() {
        return convolutionMode;
    }

    /** {@return the order of the input's and the output's axes} */
    public RNNFormat getDataFormat() {
        return dataFormat;
    }

    /** {@return whether each channel of a patch loses its mean} */
    public boolean isRemovePatchMean() {
        return removePatchMean;
    }

    /** {@return whether each patch is divided by its deviation} */
    public boolean isNormalizePatches() {
        return normalizePatches;
    }

    /** {@return the pooling of neighbouring positions, or null if there is none} */
    public @Nullable Pooling getPooling() {
        return pooling;
    }

    /** {@return whether the output is a summary of the whole series} */
    public boolean isPoolOverTime() {
        return poolOverTime;
    }

    @Override
    public @Nullable InputPreProcessor getPreProcessorForInputType(InputType inputType) {
        return InputTypeUtil.getPreprocessorForInputTypeRnnLayers(inputType, dataFormat, layerName);
    }

    @Override
    public void setNIn(InputType inputType, boolean override) {
        InputType.InputTypeRecurrent series = series(inputType);
        if (nIn <= 0 || override) {
            nIn = series.getSize();
        }
        dataFormat = Objects.requireNonNullElse(series.getFormat(), dataFormat);
    }

    @Override
    public InputType getOutputType(int index, InputType inputType) {
        InputType.InputTypeRecurrent series = series(inputType);
        long steps = series.getTimeSeriesLength();
        if (steps > 0) {
            Layout input = new Layout((int) series.getSize(), new Grid(1, (int) steps), dataFormat == RNNFormat.NCW);
            steps = spec().output(geometry().trainingSamples(input).get(0))
                    .grid()
                    .width();
        }
        return poolOverTime
                ? InputType.feedForward(TimeSummary.width(geometry(), Math.toIntExact(nOut)))
                : InputType.recurrent(nOut, steps, dataFormat);
    }

    private InputType.InputTypeRecurrent series(InputType inputType) {
        if (inputType instanceof InputType.InputTypeRecurrent series) {
            return series;
        }
        throw new IllegalArgumentException(
                "%s needs series but got %s. Use InputType.recurrent.".formatted(label(), inputType));
    }

    @Override
    public String toString() {
        return super.toString() + ", dilation " + Arrays.toString(dilation);
    }

    /** Builds a {@link Conv1dPsdLayer}. */
    @SuppressWarnings("unchecked") // DL4J declares <E extends Layer> E build()
    public static final class Builder extends BasePsdLayer.Builder<Builder> {
        private final int kernelSize;
        private int stride = 1;
        private int padding;
        private int[] dilation = {1};
        private ConvolutionMode convolutionMode = ConvolutionMode.Truncate;
        private RNNFormat dataFormat = RNNFormat.NCW;
        private boolean removePatchMean;
        private boolean normalizePatches;
        private @Nullable Pooling pooling;
        private boolean poolOverTime;

        /** Starts a layer whose filters have this many taps. */
        public Builder(int kernelSize) {
            this.kernelSize = kernelSize;
        }

        @Override
        Builder self() {
            return this;
        }

        /**
         * How far the filters move between positions; 1 by default.
         *
         * @return this builder
         */
        public Builder stride(int stride) {
            this.stride = stride;
            return this;
        }

        /**
         * Zeros added at each end.
         *
         * @return this builder
         */
        public Builder padding(int padding) {
            this.padding = padding;
            return this;
        }

        /**
         * The steps between taps; 1 by default. With {@link #poolOverTime} there may be several, which share the
         * filters and the dictionary. {@link PsdCoder} then gives the codes of the first.
         *
         * @return this builder
         */
        public Builder dilation(int... dilation) {
            this.dilation = dilation.clone();
            return this;
        }

        /**
         * Truncate by default. In Causal mode, no position sees a step after its own.
         *
         * @return this builder
         */
        public Builder convolutionMode(ConvolutionMode mode) {
            this.convolutionMode = Objects.requireNonNull(mode, "convolutionMode");
            return this;
        }

        /**
         * NCW by default; {@code setInputType} overrides it.
         *
         * @return this builder
         */
        public Builder dataFormat(RNNFormat format) {
            this.dataFormat = Objects.requireNonNull(format, "dataFormat");
            return this;
        }

        /**
         * Whether each channel of a patch loses its own mean, in pretraining and inference alike.
         *
         * @return this builder
         */
        public Builder removePatchMean(boolean remove) {
            this.removePatchMean = remove;
            return this;
        }

        /**
         * Whether each channel of a patch loses its mean, and the patch is divided by √(variance + floor²), in
         * pretraining and inference alike. Pretraining sets the floor to a tenth of the patches' usual deviation. It
         * implies {@link #removePatchMean}.
         *
         * @return this builder
         */
        public Builder normalizePatches(boolean normalize) {
            this.normalizePatches = normalize;
            return this;
        }

        /**
         * Pools neighbouring positions, as in {@code Pooling.max(4).stride(2)}. There is no pooling by default.
         *
         * @return this builder
         */
        public Builder pooling(Pooling pooling) {
            this.pooling = Objects.requireNonNull(pooling, "pooling");
            return this;
        }

        /**
         * Whether to give one vector for a series of any length. For each dilation it holds the share of positions at
         * which each of the nOut outputs is above zero, then their means, and then their maxima. With {@link
         * #removePatchMean}, the mean of each input channel comes last.
         *
         * @return this builder
         */
        public Builder poolOverTime(boolean pool) {
            this.poolOverTime = pool;
            return this;
        }

        /**
         * Finishes the configuration.
         *
         * @return a layer from [batch, nIn, time] to [batch, nOut, time'], the same in NWC, or to [batch, summary]
         * @throws IllegalArgumentException if a setting is out of range, or two conflict
         */
        @Override
        public Conv1dPsdLayer build() {
            return new Conv1dPsdLayer(this);
        }
    }
}
