import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.zoo.PretrainedType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.examples.BundledData;
import org.psd4j.model.LinearClassifier;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;

/** Transfer learning: the zoo's digit features, frozen, under a new classifier for clothes that has 300 labels. */
final class Transfer {
    private Transfer() {}

    public static void main(String[] arguments) throws IOException {
        PsdZooModel zoo = PsdZooModel.builder(Architecture.SMALL_IMAGE).build();
        MultiLayerNetwork digits = zoo.initPretrained(PretrainedType.MNIST);
        MultiLayerNetwork untrained = zoo.init();

        report("Transferred features", digits::output);
        report("The same network, untrained", untrained::output);
        report("Raw pixels", images -> images.reshape(-1, 784));
        System.out.println("One standard error is about a point.");
    }

    /** Prints the test accuracy of ridge regression, which chooses its regularisation on the labelled images. */
    private static void report(String name, UnaryOperator<INDArray> features) throws IOException {
        Samples few = BundledData.fashionTrain().filter(row -> row < 300);
        List<String> classes = few.classNames();
        LinearClassifier.Fit fit = LinearClassifier.ridge().fit(few.collect(features), few.oneHotLabels(classes));
        Accuracy accuracy =
                Accuracy.of(BundledData.fashionTest(), classes, images -> fit.predict(features.apply(images)));
        System.out.printf("%s: %.1f%%%n", name, accuracy.overall());
    }
}
