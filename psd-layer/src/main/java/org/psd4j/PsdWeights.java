package org.psd4j;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Layer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.layer.Param;
import org.psd4j.internal.layer.PsdRuntime;

/**
 * A PSD layer's parameters as matrices, which have the same shapes for a dense and a convolutional layer. They are
 * views, so writing to one changes the layer. Asking for one that the layer's settings lack throws {@link
 * IllegalStateException}. If the layer whitens, its filters, bias and dictionary already include the whitening.
 */
public final class PsdWeights {
    private final PsdRuntime layer;
    private final Map<String, Param> places;

    private PsdWeights(PsdRuntime layer) {
        this.layer = layer;
        places = Param.of(layer.spec());
    }

    /** {@return the weights of a layer, frozen or not, or nothing if it is not a PSD layer} */
    public static Optional<PsdWeights> of(Layer layer) {
        return PsdRuntime.unwrap(layer).map(PsdWeights::new);
    }

    /** {@return the layer's configuration} */
    public BasePsdLayer settings() {
        return (BasePsdLayer) layer.conf().getLayer();
    }

    /** {@return how many units every code has, if this is a top-k layer} */
    public OptionalInt active() {
        return layer.spec().objective().codeStep().sparsity().fixedCount();
    }

    /** {@return W: [units, inputs]} A patch's inputs are listed by channel, row and column. */
    public INDArray filters() {
        return view(Param.FILTERS);
    }

    /** {@return d: [1, units]} */
    public INDArray bias() {
        return view(Param.BIAS);
    }

    /** {@return g: [1, units]} */
    public INDArray gain() {
        return view(Param.GAIN);
    }

    /** {@return the transpose of B: [units, inputs]} */
    public INDArray atoms() {
        return view(Param.DICTIONARY);
    }

    /** {@return every gain and threshold that the layer has, each of [rows, units]} */
    public List<INDArray> unitScales() {
        return Stream.of(Param.GAIN, "pretrainedGain", "roundGain", "threshold")
                .filter(places::containsKey)
                .map(this::view)
                .toList();
    }

    /** Records that the weights now in the layer were pretrained, on samples whose values have this typical size. */
    public void markPretrained(double scale) {
        view("pretrainedGain").assign(gain());
        view("scale").assign(scale);
    }

    /** {@return the gains of the rounds after the first: [rounds − 1, units]} */
    public INDArray roundGains() {
        return view("roundGain");
    }

    /** {@return the threshold encoder's thresholds, whose signs are ignored: [rounds, units]} */
    public INDArray thresholds() {
        return view("threshold");
    }

    /** {@return the floor under a patch's deviation, if the layer normalises patches: [1, 1]} */
    public INDArray patchFloor() {
        return view("patchFloor");
    }

    /** {@return μ, if the layer whitens its input y to Z(y − μ): [1, inputs]} */
    public INDArray inputMean() {
        return view("inputMean");
    }

    /** {@return Z, which is symmetric: [inputs, inputs]} */
    public INDArray whitening() {
        return view("whitening");
    }

    /** {@return the inverse of Z: [inputs, inputs]} */
    public INDArray colouring() {
        return view("colouring");
    }

    private INDArray view(String key) {
        Param place = places.get(key);
        if (place == null) {
            throw new IllegalStateException(layer.spec().label() + " has no parameter " + key + ".");
        }
        return layer.params()
                .reshape(-1)
                .get(NDArrayIndex.interval(place.start(), place.start() + place.length()))
                .reshape('c', place.rows(), place.columns());
    }
}
