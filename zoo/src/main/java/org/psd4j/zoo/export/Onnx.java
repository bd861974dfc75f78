package org.psd4j.zoo.export;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import onnx.Onnx.ModelProto;
import onnx.Onnx.OperatorSetIdProto;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.psd4j.model.Input;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.internal.onnx.ModelGraph;

/**
 * Writes a model as an ONNX file of standard operators, which runs without a JVM. docs/serving.md describes the file.
 *
 * <pre>{@code
 * Onnx.write(PsdModel.load(Path.of("model.zip")), Path.of("model.onnx"));
 * }</pre>
 */
public final class Onnx {
    /** The oldest version of the file format that can hold the graph's operators. */
    private static final int IR_VERSION = 8;

    /** The threshold is raised by this much, so that a score that ties with it raises no alarm once it is rounded. */
    private static final double SCORE_ROUNDING = 2e-7;

    private static final ObjectMapper JSON = new ObjectMapper();

    private Onnx() {}

    /**
     * Writes the file whole or not at all. Its {@code input} is raw samples of [n, shape...]. Its outputs are {@code
     * features} of [n, features] and, where the model has them, {@code scores} of [n, classes] or an anomaly {@code
     * score} of [n]. The codes are the predictor's, with no refit.
     *
     * @throws IllegalArgumentException if the network has a layer other than psd4j's and DL4J's dense, output,
     *     activation, merge and pooling layers
     * @throws IOException if the file cannot be written
     */
    public static void write(PsdModel model, Path file) throws IOException {
        ModelProto.Builder proto = ModelProto.newBuilder()
                .setIrVersion(IR_VERSION)
                .addOpsetImport(OperatorSetIdProto.newBuilder().setVersion(ModelGraph.OPSET))
                .setProducerName("psd4j")
                .setGraph(ModelGraph.of(model));
        metadata(model)
                .forEach((key, value) ->
                        proto.addMetadataPropsBuilder().setKey(key).setValue(value));
        AtomicFile.write(file, partial -> {
            try (OutputStream out = Files.newOutputStream(partial)) {
                proto.build().writeTo(out);
            }
        });
    }

    private static Map<String, String> metadata(PsdModel model) {
        Map<String, String> metadata = new LinkedHashMap<>();
        metadata.put("inference", "predictor");
        if (!model.classNames().isEmpty()) {
            metadata.put("classNames", json(model.classNames()));
        }
        model.columns().ifPresent(columns -> metadata.put("columns", json(columns.features())));
        if (model.input() instanceof Input.Windows windows) {
            metadata.put("window", Integer.toString(windows.window()));
            metadata.put("hop", Integer.toString(windows.hop()));
        }
        if (model.input().reading().sampleRate() > 0) {
            metadata.put("sampleRate", Integer.toString(model.input().reading().sampleRate()));
        }
        model.alarmRule().ifPresent(rule -> {
            // The graph scores single samples, so its threshold is that of unsmoothed scores.
            double threshold = rule.smooth(1).threshold();
            metadata.put("threshold", Double.toString(threshold + SCORE_ROUNDING * (1 + threshold)));
            metadata.put("falseAlarms", Double.toString(rule.falseAlarms()));
        });
        metadata.put("provenance", json(model.provenance()));
        return metadata;
    }

    private static String json(Object value) {
        return JSON.valueToTree(value).toString();
    }
}
