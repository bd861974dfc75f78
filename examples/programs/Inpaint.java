import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdCoder;
import org.psd4j.PsdPretrainer;
import org.psd4j.examples.BundledData;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.ImageFolder;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/**
 * Inpainting: an image loses half of its pixels, and a dictionary that is learnt from the other half restores them. The
 * argument is a folder of whole images; by default it takes a bundled one.
 */
final class Inpaint {
    private static final int SIDE = 8;

    private Inpaint() {}

    public static void main(String[] arguments) throws IOException {
        Map<String, INDArray> images = new LinkedHashMap<>();
        if (arguments.length == 0) {
            images.put(
                    "camera",
                    BundledData.photographs(ImagePipeline.grey().resize(128, 128))
                            .get(1));
        } else {
            for (Path file : ImageFolder.list(Path.of(arguments[0])).files()) {
                images.put(
                        String.valueOf(file.getFileName()), ImagePipeline.grey().read(file));
            }
        }
        double mean = 0;
        for (Map.Entry<String, INDArray> image : images.entrySet()) {
            mean += measure(image.getKey(), image.getValue()) / images.size();
        }
        System.out.printf("%-12s %6.2f dB%n", "Mean", mean);
    }

    /** Returns the PSNR. It draws the whole, damaged and restored images, and saves the mask for other methods. */
    private static double measure(String name, INDArray whole) throws IOException {
        Nd4j.getRandom().setSeed(name.hashCode());
        INDArray known = Nd4j.rand(DataType.FLOAT, whole.shape()).gt(0.5).castTo(DataType.FLOAT);
        INDArray damaged = whole.mul(known);
        long start = System.nanoTime();
        INDArray restored = estimate(damaged.div(known)).muli(known.rsub(1)).addi(damaged);
        double psnr = 10 * Math.log10(255.0 * 255 * whole.length() / restored.squaredDistance(whole));
        System.out.printf("%-12s %6.2f dB in %.0f s%n", name, psnr, (System.nanoTime() - start) / 1e9);
        INDArray all = Nd4j.concat(0, whole, damaged, restored).subi(128);
        Pictures.save(Pictures.tiles(all, 3), Path.of("psd-output", "inpainted-" + name + ".png"));
        Nd4j.writeAsNumpy(known, Path.of("psd-output", "known-" + name + ".npy").toFile());
        return psnr;
    }

    /** Takes an image with NaN for its lost pixels, and averages the patches that cover each pixel. */
    private static INDArray estimate(INDArray holed) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list()
                .layer(new ConvPsdLayer.Builder(SIDE)
                        .nOut(128)
                        .gaps(true)
                        .removePatchMean(true)
                        .lambda(13)
                        .ridge(0.02)
                        .alpha(0)
                        .build())
                .setInputType(InputType.convolutional(holed.size(2), holed.size(3), 1))
                .build());
        PsdPretrainer.builder()
                .epochs(3)
                .sampleSize(60_000)
                .build()
                .pretrain(net, Samples.of(holed).iterator(1));
        PsdCoder coder = PsdCoder.of(net, 0);
        try (INDArray codes = coder.exactCodes(holed)) {
            return coder.reconstruct(codes, holed);
        }
    }
}
