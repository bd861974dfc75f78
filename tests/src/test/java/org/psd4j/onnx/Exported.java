package org.psd4j.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import java.io.IOException;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.export.Onnx;

/** An ONNX file, open in ONNX Runtime. */
public record Exported(OrtSession session) implements AutoCloseable {
    private static final OrtEnvironment RUNTIME = OrtEnvironment.getEnvironment();
    private static final double TOLERANCE = 1e-4;

    public static Exported open(Path file) throws OrtException {
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(1);
            return new Exported(RUNTIME.createSession(file.toString(), options));
        }
    }

    static Exported of(PsdModel model) throws IOException, OrtException {
        Path file = Files.createTempFile("psd4j", ".onnx");
        try {
            Onnx.write(model, file);
            return open(file);
        } finally {
            Files.delete(file);
        }
    }

    /** Exports the model, and compares all outputs for each batch. */
    static void assertAgrees(PsdModel model, INDArray... batches) throws IOException, OrtException {
        try (Exported exported = of(model)) {
            for (INDArray batch : batches) {
                exported.assertAgreesWith(model, batch);
            }
        }
    }

    public void assertAgreesWith(PsdModel model, INDArray batch) throws OrtException {
        Map<String, INDArray> outputs = run(batch);
        assertRowsAgree("features", outputs.remove("features"), model.features(batch));
        if (!model.classNames().isEmpty()) {
            INDArray scores = Objects.requireNonNull(outputs.remove("scores"));
            assertRowsAgree("scores", scores, model.scores(batch));
            assertThat(Arrays.stream(scores.argMax(1).toIntVector()).mapToObj(model.classNames()::get))
                    .isEqualTo(model.predict(batch));
        }
        if (model.raisesAlarms()) {
            assertAlarmsAgree(
                    Objects.requireNonNull(outputs.remove("score")),
                    AnomalyScorer.of(model).score(batch));
        }
        assertThat(outputs).isEmpty();
    }

    private void assertAlarmsAgree(INDArray scores, List<AnomalyScorer.Result> expected) throws OrtException {
        double threshold = Double.parseDouble(metadata().get("threshold"));
        assertThat(scores.shape()).containsExactly(expected.size());
        for (int row = 0; row < expected.size(); row++) {
            double score = expected.get(row).score();
            assertThat(scores.getDouble(row)).isCloseTo(score, within(TOLERANCE * score));
            assertThat(scores.getDouble(row) > threshold)
                    .isEqualTo(expected.get(row).alarm());
        }
    }

    /** Each sample is held to its own norm, so a large one cannot hide a small one's error. */
    private static void assertRowsAgree(String name, INDArray actual, INDArray expected) {
        assertThat(actual.shape()).as(name).isEqualTo(expected.shape());
        assertThat(expected.norm2Number().doubleValue()).as(name).isPositive();
        double[] errors =
                actual.castTo(expected.dataType()).sub(expected).norm2(1).toDoubleVector();
        double[] norms = expected.norm2(1).toDoubleVector();
        for (int row = 0; row < errors.length; row++) {
            assertThat(errors[row]).as("%s of sample %d", name, row).isBetween(0.0, TOLERANCE * norms[row]);
        }
    }

    Map<String, INDArray> run(INDArray batch) throws OrtException {
        Map<String, INDArray> outputs = new HashMap<>();
        try (OnnxTensor input = tensor(batch);
                OrtSession.Result result = session.run(Map.of("input", input))) {
            result.forEach(output -> {
                OnnxTensor values = (OnnxTensor) output.getValue();
                outputs.put(
                        output.getKey(),
                        Nd4j.createFromArray(values.getFloatBuffer().array())
                                .reshape(values.getInfo().getShape()));
            });
        }
        return outputs;
    }

    private static OnnxTensor tensor(INDArray batch) throws OrtException {
        INDArray values = batch.dup('c');
        return batch.dataType() == DataType.DOUBLE
                ? OnnxTensor.createTensor(
                        RUNTIME, DoubleBuffer.wrap(values.data().asDouble()), batch.shape())
                : OnnxTensor.createTensor(
                        RUNTIME, FloatBuffer.wrap(values.data().asFloat()), batch.shape());
    }

    public Map<String, String> metadata() throws OrtException {
        return session.getMetadata().getCustomMetadata();
    }

    /** A free axis has the size −1. */
    long[] inputShape() throws OrtException {
        return ((TensorInfo) Objects.requireNonNull(session.getInputInfo().get("input"))
                        .getInfo())
                .getShape();
    }

    @Override
    public void close() throws OrtException {
        session.close();
    }
}
