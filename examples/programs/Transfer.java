import java.io.IOException;
import java.util.List;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.FineTuneConfiguration;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.deeplearning4j.zoo.PretrainedType;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.examples.BundledData;
import org.psd4j.model.LinearClassifier;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;

/** Transfer learning: the zoo's digit features, frozen, under a new output layer for clothes. */
final class Transfer {
    private Transfer() {}

    public static void main(String[] arguments) throws IOException {
        Samples few = BundledData.fashionTrain().filter(row -> row < 300);
        List<String> classes = few.classNames();
        MultiLayerNetwork digits =
                PsdZooModel.builder(Architecture.SMALL_IMAGE).build().initPretrained(PretrainedType.MNIST);
        int features = (int) digits.output(few.read(0)).length();
        MultiLayerNetwork net = new TransferLearning.Builder(digits)
                .fineTuneConfiguration(new FineTuneConfiguration.Builder()
                        .seed(1)
                        .updater(new Adam(0.1))
                        .build())
                .setFeatureExtractor(digits.getnLayers() - 1)
                .addLayer(new OutputLayer.Builder()
                        .nIn(features)
                        .nOut(10)
                        .activation(Activation.SOFTMAX)
                        .build())
                .build();
        net.fit(few.shuffled(30, 1, classes), 60);

        Samples test = BundledData.fashionTest();
        LinearClassifier.Fit raw =
                LinearClassifier.logistic().fit(few.collect(images -> images), few.oneHotLabels(classes));
        System.out.printf(
                "Transferred features: %.1f%%%n",
                Accuracy.of(test, classes, net::predict).overall());
        System.out.printf(
                "Raw pixels: %.1f%%%n",
                Accuracy.of(test, classes, images -> raw.predict(images.reshape(-1, 784)))
                        .overall());
    }
}
