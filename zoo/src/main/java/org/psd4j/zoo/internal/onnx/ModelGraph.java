package org.psd4j.zoo.internal.onnx;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import onnx.Onnx.GraphProto;
import onnx.Onnx.TensorProto.DataType;
import onnx.Onnx.TensorShapeProto.Dimension;
import org.apache.commons.lang3.ArrayUtils;
import org.deeplearning4j.nn.api.Layer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.Input;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.internal.NetworkLayers;

/** A whole model's graph, from raw samples to {@code features}, and to {@code scores} or {@code score}. */
public final class ModelGraph {
    /** The version of the standard operators that the graph uses. */
    public static final int OPSET = 18;

    private final PsdModel model;
    private final Input kind;

    /** An output of the graph. Its axes leave out that of the batch. */
    private record Output(String name, Value value, List<Dimension> axes) {}

    private ModelGraph(PsdModel model) {
        this.model = model;
        kind = model.input();
    }

    /** Builds the graph, or throws {@code IllegalArgumentException} to name the part that has no export. */
    public static GraphProto of(PsdModel model) {
        return new ModelGraph(model).build();
    }

    private GraphProto build() {
        Graph graph = new Graph("psd4j");
        DataType type = DataType.valueOf(model.preprocessing().inputType().name());
        Value input = graph.input("input", type, batchOf(sampleAxes()));
        boolean padded = takesAnyLength() && kind instanceof Input.Series;
        for (Output output : padded ? eachSeriesAlone(input) : outputs(input)) {
            graph.output(output.name(), output.value(), batchOf(output.axes()));
        }
        return graph.build();
    }

    /** Series in one batch may be padded to one length, so each is cut to its own and runs by itself. */
    private List<Output> eachSeriesAlone(Value batch) {
        Graph body = new Graph("series");
        List<Output> outputs = outputs(Inputs.unpadded(body.input("series", batch.type(), sampleAxes())));
        outputs.forEach(
                output -> body.output("series/" + output.name(), output.value().squeeze(0), output.axes()));
        List<Value> stacked = batch.graph().node("Scan", List.of(batch), DataType.FLOAT, outputs.size());
        stacked.get(0).with("num_scan_inputs", 1).with("body", body.build());
        List<Output> batches = new ArrayList<>();
        outputs.forEach(output -> batches.add(new Output(output.name(), stacked.get(batches.size()), output.axes())));
        return batches;
    }

    private List<Output> outputs(Value raw) {
        Value preprocessed = Inputs.preprocessed(model.preprocessing(), kind, raw);
        INDArray example = Nd4j.zeros(
                ArrayUtils.insert(0, kind.shape(), 1), model.network().params().dataType());
        if (scoresRows() && model.frontEnd().isEmpty()) {
            preprocessed = preprocessed.flatten();
            example = example.reshape(1, -1);
        }
        Value input = preprocessed.cast(DataType.FLOAT);
        Network network = new Network(model.network(), new Network.Flow(input, example));
        // A graph cannot throw, and top-k or a maximum would hide a NaN.
        Value validity = Inputs.nanUnlessFinite(input);
        if (!model.classNames().isEmpty()) {
            return List.of(rows("features", network.lastInput(), validity), rows("scores", network.output(), validity));
        }
        Output features = rows("features", network.output(), validity);
        if (scoresRows()) {
            // In doubles, a reading near the largest float still gets its score.
            Value precise = model.frontEnd()
                    .map(layer -> Transforms.spectrogram(layer, input, kind.features())
                            .mean(2)
                            .cast(DataType.DOUBLE))
                    .orElseGet(() -> Inputs.preprocessed(model.preprocessing(), kind, raw.cast(DataType.DOUBLE)))
                    .flatten();
            return List.of(
                    features,
                    new Output(
                            "score",
                            anomalyScore(precise)
                                    .plus(Inputs.nanUnlessFinite(precise).cast(DataType.FLOAT))
                                    .squeeze(1),
                            List.of()));
        }
        return ImageScorer.suits(model) && ImageScorer.of(model).findsDefects()
                ? defects(network.output(), features)
                : List.of(features);
    }

    private boolean scoresRows() {
        return model.raisesAlarms() && !(kind instanceof Input.Image);
    }

    /** The score is the peak of the map. */
    private static List<Output> defects(Network.Flow map, Output flat) {
        int rows = (int) map.example().size(2);
        int columns = (int) map.example().size(3);
        // The mean times zero keeps a NaN, which the maximum may pass over.
        Value peak =
                flat.value().reduce("ReduceMax", 1).plus(flat.value().mean(1).times(0));
        return List.of(
                new Output("score", peak.squeeze(1), List.of()),
                new Output(
                        "map", flat.value().reshape(0, rows, columns), List.of(Graph.axis(rows), Graph.axis(columns))));
    }

    private Output rows(String name, Network.Flow flow, Value validity) {
        INDArray example = flow.example();
        if (example.size(0) != 1) {
            throw new IllegalArgumentException(
                    "The network gives a row for each step, but ONNX export needs one a sample. Pool over time.");
        }
        Dimension width =
                takesAnyLength() && example.rank() == 3 ? Graph.freeAxis("width") : Graph.axis(example.length());
        return new Output(name, flow.value().flatten().plus(validity), List.of(width));
    }

    /** √((‖u‖² − max(0, maxᵦ b·u)²) / D), as [n, 1]. It takes doubles, because the two terms nearly cancel. */
    private Value anomalyScore(Value rows) {
        List<Layer> layers = NetworkLayers.layersOf(model.network());
        Layer whitening = layers.get(layers.size() - 2);
        Value mapped = StockLayers.linear(whitening, rows);
        INDArray atoms = model.coder().dictionary().castTo(org.nd4j.linalg.api.buffer.DataType.DOUBLE);
        Value best = mapped.matMul(atoms.divRowVector(atoms.norm2(0)))
                .reduce("ReduceMax", 1)
                .op("Relu");
        return mapped.reduce("ReduceSumSquare", 1)
                .minus(best.squared())
                .op("Relu")
                .times(1.0 / whitening.getParam("W").rows())
                .op("Sqrt")
                .cast(DataType.FLOAT);
    }

    private boolean takesAnyLength() {
        return kind.hasTime() && (!model.raisesAlarms() || model.frontEnd().isPresent());
    }

    private List<Dimension> sampleAxes() {
        return takesAnyLength()
                ? List.of(Graph.axis(kind.features()), Graph.freeAxis("time"))
                : Arrays.stream(kind.shape()).mapToObj(Graph::axis).toList();
    }

    private static List<Dimension> batchOf(List<Dimension> axes) {
        return Stream.concat(Stream.of(Graph.freeAxis("n")), axes.stream()).toList();
    }
}
