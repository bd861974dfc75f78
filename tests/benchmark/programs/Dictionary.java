import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdCoder;
import org.psd4j.PsdKernels;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.solver.SparseSolver;
import org.psd4j.zoo.data.ImageFolder;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/** Times plain sparse coding on one thread: 256 atoms for 8×8 patches of the twelve images in the given folder. */
public final class Dictionary {
    private static final double LAMBDA = 0.3;

    private Dictionary() {}

    public static void main(String[] arguments) throws IOException {
        PsdKernels.setThreads(1);
        List<Path> images = ImageFolder.list(Path.of(arguments[0])).files();
        Samples training = Samples.of(patches(images.subList(0, 10), 51_200));
        INDArray test = patches(images.subList(10, 12), 5000);
        learn("Warming up", PsdPretrainer.builder(), training.filter(row -> row < 6400), 1, 128, test);
        learn("Warming up", PsdPretrainer.builder().runningSums(), training, 1, 256, test);
        learn("Gradient steps, 2 epochs", PsdPretrainer.builder(), training, 2, 128, test);
        learn("Gradient steps, 8 epochs", PsdPretrainer.builder(), training, 8, 128, test);
        learn(
                "Running sums, a quarter epoch",
                PsdPretrainer.builder().runningSums(),
                training.filter(row -> row % 4 == 0),
                1,
                256,
                test);
        PsdCoder coder = learn("Running sums, 1 epoch", PsdPretrainer.builder().runningSums(), training, 1, 256, test);
        time("Exact codes, by default", () -> coder.exactCodes(test));
        time("Exact codes, by FISTA", () -> coder.exactCodes(test, SparseSolver.fista()));
        time("Pursuit of 10 atoms", () -> coder.pursuitCodes(test, 10));
    }

    /** Each patch loses its mean, and gets unit length. */
    private static INDArray patches(List<Path> images, int count) throws IOException {
        INDArray rows = ImagePipeline.grey().samplePatches(images, 8, count, 1);
        rows.subiColumnVector(rows.mean(true, 1));
        return rows.diviColumnVector(rows.norm2(true, 1).addi(1e-9));
    }

    private static PsdCoder learn(
            String title, PsdPretrainer.Builder settings, Samples data, int epochs, int batch, INDArray test) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list(new PsdLayer.Builder()
                        .nIn(64)
                        .nOut(256)
                        .lambda(LAMBDA)
                        .alpha(0)
                        .build())
                .build());
        network.init();
        long start = System.nanoTime();
        settings.epochs(epochs)
                .batchesPerEpoch(data.size() / batch)
                .build()
                .pretrain(network, data.shuffled(batch, 1, List.of()));
        double seconds = (System.nanoTime() - start) / 1e9;
        PsdCoder coder = PsdCoder.of(network, 0);
        INDArray codes = coder.exactCodes(test);
        double objective = coder.reconstruct(codes).squaredDistance(test)
                + LAMBDA * codes.norm1Number().doubleValue();
        System.out.printf(Locale.ROOT, "%s: %.2f s, objective %.4f%n", title, seconds, objective / test.rows());
        return coder;
    }

    private static void time(String title, Runnable work) {
        long least = Long.MAX_VALUE;
        for (int run = 0; run < 5; run++) {
            long start = System.nanoTime();
            work.run();
            least = Math.min(least, System.nanoTime() - start);
        }
        System.out.printf(Locale.ROOT, "%s: %.0f ms%n", title, least / 1e6);
    }
}
