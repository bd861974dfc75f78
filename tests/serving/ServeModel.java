import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.PsdModel;

/** Serves a model file through psd4j, for benchmark.py. */
public final class ServeModel {
    private ServeModel() {}

    public static void main(String[] arguments) throws Exception {
        Request request = Request.of(arguments);
        PsdModel model = PsdModel.load(request.model());
        request.answerWith(() -> model.features(Nd4j.create(request.sample(), request.shape(), 'c'))
                .data()
                .asFloat());
    }
}
