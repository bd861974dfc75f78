import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.examples.BundledData;
import org.psd4j.model.LinearClassifier;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;

/** A ComputationGraph with fine and coarse filters side by side, under one linear classifier. */
final class TwoPaths {
    private TwoPaths() {}

    public static void main(String[] arguments) throws IOException {
        ComputationGraphConfiguration.GraphBuilder conf =
                new NeuralNetConfiguration.Builder().seed(1).graphBuilder().addInputs("image");
        for (int side : new int[] {3, 7}) {
            conf.addLayer(
                            "psd" + side,
                            new ConvPsdLayer.Builder(side)
                                    .nOut(24)
                                    .removePatchMean(true)
                                    .rectifier(Rectifier.ABS)
                                    .build(),
                            "image")
                    .addLayer("pyramid" + side, PyramidPoolingLayer.average(1, 4), "psd" + side);
        }
        ComputationGraph graph =
                new ComputationGraph(conf.addLayer("features", new PowerNormalizationLayer(), "pyramid3", "pyramid7")
                        .setOutputs("features")
                        .setInputTypes(InputType.convolutional(28, 28, 1))
                        .build());
        graph.init();
        Samples train = BundledData.fashionTrain();
        System.out.println(PsdPretrainer.builder().epochs(1).build().pretrain(graph, train.iterator(100)));

        Samples few = train.filter(row -> row < 1000);
        List<String> classes = train.classNames();
        for (boolean raw : new boolean[] {false, true}) {
            UnaryOperator<INDArray> features = raw ? images -> images.reshape(-1, 784) : graph::outputSingle;
            LinearClassifier.Fit fit =
                    LinearClassifier.logistic().fit(few.collect(features), few.oneHotLabels(classes));
            Accuracy accuracy =
                    Accuracy.of(BundledData.fashionTest(), classes, images -> fit.predict(features.apply(images)));
            System.out.printf("%s: %.1f%%%n", raw ? "Raw pixels" : "Two paths", accuracy.overall());
        }
    }
}
