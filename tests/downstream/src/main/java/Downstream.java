import org.deeplearning4j.datasets.iterator.utilty.ListDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PretrainResult;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;

/** Pretrains a layer on data of rank 3, and fails unless the layer explains it. */
final class Downstream {
    private Downstream() {}

    public static void main(String[] arguments) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list(new PsdLayer.Builder().nIn(20).nOut(10).build())
                .build());
        INDArray rows = Nd4j.randn(1000, 3).mmul(Nd4j.randn(3, 20));
        PretrainResult result = PsdPretrainer.builder()
                .build()
                .pretrain(net, new ListDataSetIterator<>(new DataSet(rows, rows).asList(), 25));
        System.out.println(result);
        System.exit(result.layers().get(0).explainedVariance() > 0.8 ? 0 : 1);
    }
}
