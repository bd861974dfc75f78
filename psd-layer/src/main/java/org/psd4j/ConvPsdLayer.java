package org.psd4j;

import java.util.Arrays;
import java.util.Objects;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.InputTypeUtil;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonInclude;
import org.psd4j.internal.geometry.Convolution;
import org.psd4j.internal.geometry.CropGeometry;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.geometry.ImageGeometry;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.stage.ContrastNormalization;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;

/**
 * A convolutional PSD layer. It applies the predictor at every position, and can then rectify, normalise contrast and
 * pool, in that order, with the result of separate layers and a fraction of their memory traffic. It pretrains on
 * patches sampled from its input or, as a convolutional dictionary, on whole crops.
 *
 * <pre>{@code
 * new ConvPsdLayer.Builder(9, 9).nOut(64).rectifier(Rectifier.ABS).pooling(Pooling.average(12).stride(4)).build();
 * }</pre>
 */
public final class ConvPsdLayer extends BasePsdLayer {
    private static final long serialVersionUID = 1;

    private int[] kernelSize = {1, 1};
    private int[] stride = {1, 1};
    private int[] padding = {0, 0};
    private ConvolutionMode convolutionMode = ConvolutionMode.Truncate;
    private CNN2DFormat dataFormat = CNN2DFormat.NCHW;
    private boolean removePatchMean;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private boolean normalizePatches;

    private @Nullable Integer contrastWindow;
    private @Nullable Pooling pooling;
    private int @Nullable [] cropSize;

    /** For JSON. */
    private ConvPsdLayer() {}

    private ConvPsdLayer(Builder builder) {
        super(builder);
        kernelSize = pair("kernel size", builder.kernelSize);
        stride = pair("stride", builder.stride);
        padding = pair("padding", builder.padding);
        convolutionMode = builder.convolutionMode;
        dataFormat = builder.dataFormat;
        normalizePatches = builder.normalizePatches;
        removePatchMean = builder.removePatchMean || normalizePatches;
        contrastWindow = builder.contrastWindow;
        pooling = builder.pooling;
        require(
                convolutionMode != ConvolutionMode.Causal,
                "is two-dimensional, so ConvolutionMode.Causal cannot apply. Use Truncate, Same or Strict");
        sliding().requireValid(this);
        require(
                !normalizePatches || nIn != 1 || grid(kernelSize).cells() > 1,
                "would have nothing left of a 1x1 patch of one channel without its mean");
        if (builder.cropSize != null) {
            cropSize = pair("crop size", builder.cropSize);
            require(
                    getEncoder() != Encoder.TOP_K && rounds() == 1,
                    "cannot train on crops with top-k or rounds, which code each patch on its own");
            require(
                    !isWhiten() && !normalizePatches,
                    "cannot train on crops with `whiten(true)` or `normalizePatches(true)`, which act on each patch");
            require(
                    cropSize[0] >= kernelSize[0] && cropSize[1] >= kernelSize[1],
                    "needs crops no smaller than its %s kernel, but got %s",
                    grid(kernelSize),
                    grid(cropSize));
            require(
                    grid(stride).equals(Grid.POINT),
                    "needs stride 1 to train on crops, but got %s. Pool instead",
                    grid(stride));
        }
        finish(builder);
    }

    private int[] pair(String setting, int[] values) {
        require(
                values.length == 1 || values.length == 2,
                "needs a %s of one or two values, but got %s",
                setting,
                Arrays.toString(values));
        return new int[] {values[0], values[values.length - 1]};
    }

    private Sliding sliding() {
        return new Sliding(kernelSize, stride, padding, convolutionMode);
    }

    private static Grid grid(int[] pair) {
        return new Grid(pair[0], pair[1]);
    }

    @Override
    Geometry geometry() {
        Convolution convolution = sliding().convolution(this, dataFormat == CNN2DFormat.NCHW, removePatchMean, 1);
        return cropSize == null
                ? new ImageGeometry.Patches(convolution)
                : new CropGeometry(convolution, grid(cropSize));
    }

    @Override
    @Nullable
    ContrastNormalization normalization() {
        return contrastWindow == null ? null : new ContrastNormalization(contrastWindow);
    }

    @Override
    boolean normalizesPatches() {
        return normalizePatches;
    }

    @Override
    @Nullable
    Pooling pooling() {
        return pooling;
    }

    /** {@return the filters' height and width} */
    public int[] getKernelSize() {
        return kernelSize.clone();
    }

    /** {@return the vertical and horizontal stride} */
    public int[] getStride() {
        return stride.clone();
    }

    /** {@return the rows and columns of zeros on each side} */
    public int[] getPadding() {
        return padding.clone();
    }

    /** {@return how the edges of the input are treated} */
    public ConvolutionMode getConvolutionMode() {
        return convolutionMode;
    }

    /** {@return the order of the input's and the output's axes} */
    public CNN2DFormat getDataFormat() {
        return dataFormat;
    }

    /** {@return whether each patch's mean is removed} */
    public boolean isRemovePatchMean() {
        return removePatchMean;
    }

    /** {@return whether each patch is divided by its deviation} */
    public boolean isNormalizePatches() {
        return normalizePatches;
    }

    /** {@return the side of the contrast normalisation's window, or null if there is none} */
    public @Nullable Integer getContrastWindow() {
        return contrastWindow;
    }

    /** {@return the pooling, or null if there is none} */
    public @Nullable Pooling getPooling() {
        return pooling;
    }

    /** {@return the size of the training crops, or null if the layer trains on patches} */
    public int @Nullable [] getCropSize() {
        return cropSize == null ? null : cropSize.clone();
    }

    @Override
    public @Nullable InputPreProcessor getPreProcessorForInputType(InputType inputType) {
        return InputTypeUtil.getPreProcessorForInputTypeCnnLayers(inputType, layerName);
    }

    @Override
    public void setNIn(InputType inputType, boolean override) {
        InputType.InputTypeConvolutional images = Configurations.images(this, inputType);
        if (nIn <= 0 || override) {
            nIn = images.getChannels();
        }
        dataFormat = images.getFormat();
    }

    @Override
    public InputType getOutputType(int index, InputType inputType) {
        InputType.InputTypeConvolutional images = Configurations.images(this, inputType);
        Grid size = new Grid((int) images.getHeight(), (int) images.getWidth());
        Layout input = new Layout((int) images.getChannels(), size, dataFormat == CNN2DFormat.NCHW);
        Grid output = spec().output(geometry().convolution().window(input)).grid();
        return InputType.convolutional(output.height(), output.width(), nOut, images.getFormat());
    }

    /** Builds a {@link ConvPsdLayer}. Sizes are one value for both directions, or a height and a width. */
    @SuppressWarnings("unchecked") // DL4J declares <E extends Layer> E build()
    public static final class Builder extends BasePsdLayer.Builder<Builder> {
        private final int[] kernelSize;
        private int[] stride = {1};
        private int[] padding = {0};
        private ConvolutionMode convolutionMode = ConvolutionMode.Truncate;
        private CNN2DFormat dataFormat = CNN2DFormat.NCHW;
        private boolean removePatchMean;
        private boolean normalizePatches;
        private @Nullable Integer contrastWindow;
        private @Nullable Pooling pooling;
        private int @Nullable [] cropSize;

        /** Starts a layer whose filters have this size. */
        public Builder(int... kernelSize) {
            this.kernelSize = kernelSize.clone();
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
        public Builder stride(int... stride) {
            this.stride = stride.clone();
            return this;
        }

        /**
         * Zeros added on each side.
         *
         * @return this builder
         */
        public Builder padding(int... padding) {
            this.padding = padding.clone();
            return this;
        }

        /**
         * Truncate by default. DL4J does not pass the network's own mode on to custom layers.
         *
         * @return this builder
         */
        public Builder convolutionMode(ConvolutionMode mode) {
            this.convolutionMode = Objects.requireNonNull(mode, "convolutionMode");
            return this;
        }

        /**
         * NCHW by default; {@code setInputType} overrides it.
         *
         * @return this builder
         */
        public Builder dataFormat(CNN2DFormat format) {
            this.dataFormat = Objects.requireNonNull(format, "dataFormat");
            return this;
        }

        /**
         * Whether to remove each patch's mean, in pretraining and inference alike. Photographs need it.
         *
         * @return this builder
         */
        public Builder removePatchMean(boolean remove) {
            this.removePatchMean = remove;
            return this;
        }

        /**
         * Whether each patch loses its mean and is divided by √(variance + floor²), in pretraining and
         * inference alike. Pretraining sets the floor to a tenth of the patches' usual deviation. It implies {@link
         * #removePatchMean}.
         *
         * @return this builder
         */
        public Builder normalizePatches(boolean normalize) {
            this.normalizePatches = normalize;
            return this;
        }

        /**
         * Normalises the rectified maps as a {@link ContrastNormalizationLayer} with this window would.
         *
         * @return this builder
         */
        public Builder contrastNormalization(int window) {
            this.contrastWindow = window;
            return this;
        }

        /**
         * Pools the maps last of all. There is no pooling by default.
         *
         * @return this builder
         */
        public Builder pooling(Pooling pooling) {
            this.pooling = Objects.requireNonNull(pooling, "pooling");
            return this;
        }

        /**
         * Learns a convolutional dictionary, whose atoms at all positions together rebuild crops of this size. It
         * spends no units on shifted copies of a filter, and is slower to train. Three times the kernel is a good size.
         *
         * @return this builder
         */
        public Builder trainOnCrops(int... cropSize) {
            this.cropSize = cropSize.clone();
            return this;
        }

        /**
         * Finishes the configuration.
         *
         * @return a layer from [batch, nIn, height, width] to [batch, nOut, height', width'], or the same in NHWC
         * @throws IllegalArgumentException if a setting is out of range, or two conflict
         */
        @Override
        public ConvPsdLayer build() {
            return new ConvPsdLayer(this);
        }
    }
}
