import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtSession;
import java.nio.FloatBuffer;
import java.util.Map;
import java.util.Set;

/** Serves an export through ONNX Runtime, for benchmark.py. */
public final class ServeOnnx {
    private ServeOnnx() {}

    public static void main(String[] arguments) throws Exception {
        Request request = Request.of(arguments);
        OrtEnvironment runtime = OrtEnvironment.getEnvironment();
        OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        options.setIntraOpNumThreads(1);
        try (OrtSession session = runtime.createSession(request.model().toString(), options)) {
            request.answerWith(() -> {
                FloatBuffer sample = FloatBuffer.wrap(request.sample());
                try (OnnxTensor input = OnnxTensor.createTensor(runtime, sample, request.shape());
                        OrtSession.Result result = session.run(Map.of("input", input), Set.of("features"))) {
                    return ((OnnxTensor) result.get(0)).getFloatBuffer().array();
                }
            });
        }
    }
}
