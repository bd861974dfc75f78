package org.psd4j.internal.layer;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.deeplearning4j.nn.api.FwdPassType;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.layers.IOutputLayer;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.Input;

/** Gives pretraining and models access to a {@code MultiLayerNetwork}. */
final class ListNetwork implements Network {
    private final MultiLayerNetwork model;
    private @Nullable Partial partial;

    ListNetwork(MultiLayerNetwork model) {
        this.model = model;
        model.init();
    }

    /** Opens up DL4J's pass that stops at a layer. The public one copies every activation on the way. */
    private static final class Partial extends MultiLayerNetwork {
        private static final long serialVersionUID = 1;

        Partial(MultiLayerNetwork original) {
            super(original.getLayerWiseConfigurations().clone());
            init(original.params(), false);
        }

        INDArray outputOf(int layer, INDArray features) {
            return outputOfLayerDetached(false, FwdPassType.STANDARD, layer, features, null, null, null);
        }
    }

    @Override
    public MultiLayerNetwork model() {
        return model;
    }

    @Override
    public String configuration() {
        return model.getLayerWiseConfigurations().toJson();
    }

    @Override
    public Network sharingParameters() {
        return new ListNetwork(new Partial(model));
    }

    @Override
    public INDArray output(INDArray input) {
        return model.output(input);
    }

    @Override
    public Optional<Layer> head() {
        return Optional.of(model.getOutputLayer()).filter(IOutputLayer.class::isInstance);
    }

    private Partial partial() {
        if (partial == null) {
            partial = model instanceof Partial own ? own : new Partial(model);
        }
        return partial;
    }

    @Override
    public List<Layer> layers() {
        return List.of(model.getLayers());
    }

    @Override
    public Layer layer(int index) {
        return Network.at(model.getLayers(), index);
    }

    @Override
    public boolean isUpper(Layer layer) {
        return layer.getIndex() > 0;
    }

    @Override
    public INDArray inputOf(Layer layer, INDArray[] features) {
        if (features.length != 1) {
            throw new IllegalArgumentException(
                    "A MultiLayerNetwork has one input, but the data has " + features.length + ".");
        }
        int index = layer.getIndex();
        INDArray below = index == 0 ? features[0] : partial().outputOf(index - 1, features[0]);
        MultiLayerConfiguration conf = model.getLayerWiseConfigurations();
        return Wrappers.innermostInput(
                conf.getConf(index).getLayer(), Network.preprocess(conf.getInputPreProcess(index), below, features[0]));
    }

    @Override
    public Input inputOf(Layer layer, INDArray[] features, INDArray[] masks) {
        try {
            partial().setLayerMaskArrays(masks[0], null);
            INDArray mask = partial().getLayer(layer.getIndex()).getMaskArray();
            return new Input(inputOf(layer, features), mask);
        } finally {
            partial().clearLayerMaskArrays();
        }
    }

    @Override
    public String prefixOf(Layer layer) {
        return Integer.toString(layer.getIndex());
    }

    @Override
    public boolean feeds(Layer lower, Layer upper) {
        return lower.getIndex() < upper.getIndex();
    }

    @Override
    public @Nullable InputPreProcessor preProcessorOf(Layer layer) {
        return model.getLayerWiseConfigurations().getInputPreProcess(layer.getIndex());
    }

    @Override
    public INDArray featuresFrom(Map<String, INDArray> outputs, INDArray input) {
        Layer layer = layer(outputs.keySet().iterator().next());
        INDArray values = outputs.values().iterator().next();
        for (Layer next : layers().subList(layer.getIndex() + 1, model.getnLayers())) {
            values = Network.preprocess(preProcessorOf(next), values, input);
            if (!(next instanceof IOutputLayer)) {
                values = next.activate(values, false, LayerWorkspaceMgr.noWorkspaces());
            }
        }
        return values;
    }

    @Override
    public Collection<TrainingListener> listeners() {
        return model.getListeners();
    }

    @Override
    public Counters counters() {
        return new Counters(model.getIterationCount(), model.getEpochCount());
    }

    @Override
    public void setCounters(Counters counters) {
        model.setIterationCount(counters.iterations());
        model.setEpochCount(counters.epochs());
    }

    @Override
    public void present(INDArray input, double score) {
        model.setInput(input);
        model.setLabels(input); // batchSize() reads these
        model.setScore(score);
    }
}
