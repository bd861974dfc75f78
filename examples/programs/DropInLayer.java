import java.io.IOException;
import java.util.List;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.examples.BundledData;
import org.psd4j.options.Encoder;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;

/** A PSD layer in an ordinary network: pretrain on all images, then fit on a few labels. */
final class DropInLayer {
    private DropInLayer() {}

    public static void main(String[] arguments) throws IOException {
        Samples train = BundledData.fashionTrain().map(pixels -> pixels.div(255));
        Samples test = BundledData.fashionTest().map(pixels -> pixels.div(255));
        List<String> classes = train.classNames();
        MultiLayerConfiguration conf = new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(2e-3))
                .list()
                .layer(new PsdLayer.Builder()
                        .nOut(256)
                        .encoder(Encoder.SHRINKAGE)
                        .rectifier(Rectifier.SPLIT)
                        .build())
                .layer(new OutputLayer.Builder()
                        .nOut(10)
                        .activation(Activation.SOFTMAX)
                        .build())
                .setInputType(InputType.convolutional(28, 28, 1))
                .build();
        for (boolean pretrain : new boolean[] {true, false}) {
            MultiLayerNetwork net = new MultiLayerNetwork(conf.clone());
            net.init();
            if (pretrain) {
                System.out.println(PsdPretrainer.builder().epochs(8).build().pretrain(net, train.iterator(64)));
            }
            net.fit(train.filter(row -> row < 500).shuffled(32, 1, classes), 20);
            System.out.printf(
                    "%s pretraining: %.1f%%%n",
                    pretrain ? "With" : "Without",
                    Accuracy.of(test, classes, net::predict).overall());
        }
    }
}
