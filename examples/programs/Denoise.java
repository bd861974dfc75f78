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
import org.psd4j.options.Encoder;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.ImageFolder;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/**
 * Denoising: learn a dictionary from the noisy photograph itself, and rebuild it from predicted codes. Sliding DCT
 * thresholding runs beside it. The argument is a folder of clean images; by default it takes a bundled one.
 */
final class Denoise {
    private static final int SIDE = 8;
    /** The noise's deviation, on pixels from 0 to 255. */
    private static final double NOISE = 25;

    private static final double DCT_THRESHOLD = 2.6 * NOISE;

    private Denoise() {}

    public static void main(String[] arguments) throws IOException {
        Map<String, INDArray> images = new LinkedHashMap<>();
        if (arguments.length == 0) {
            images.put(
                    "camera",
                    BundledData.photographs(ImagePipeline.grey().resize(256, 256))
                            .get(1));
        } else {
            for (Path file : ImageFolder.list(Path.of(arguments[0])).files()) {
                images.put(
                        String.valueOf(file.getFileName()), ImagePipeline.grey().read(file));
            }
        }
        System.out.printf("%-12s %9s %7s %7s %6s %6s%n", "", "Noisy, dB", "DCT, dB", "PSD, dB", "DCT, s", "PSD, s");
        double[] means = new double[5];
        for (Map.Entry<String, INDArray> image : images.entrySet()) {
            double[] figures = compare(image.getKey(), image.getValue());
            print(image.getKey(), figures);
            for (int column = 0; column < means.length; column++) {
                means[column] += figures[column] / images.size();
            }
        }
        print("Mean", means);
    }

    /** Returns three PSNRs and two times, and draws the clean, noisy, DCT and PSD images side by side. */
    private static double[] compare(String name, INDArray clean) throws IOException {
        Nd4j.getRandom().setSeed(name.hashCode());
        INDArray noisy = Nd4j.randn(DataType.FLOAT, clean.shape()).muli(NOISE).addi(clean);
        long start = System.nanoTime();
        INDArray dct = bySlidingDct(noisy);
        long middle = System.nanoTime();
        INDArray psd = byLearntDictionary(noisy);
        long end = System.nanoTime();
        INDArray all = Nd4j.concat(0, clean, noisy, dct, psd).subi(128);
        Pictures.save(Pictures.tiles(all, 4), Path.of("psd-output", "denoised-" + name + ".png"));
        return new double[] {
            psnr(noisy, clean), psnr(dct, clean), psnr(psd, clean), (middle - start) / 1e9, (end - middle) / 1e9
        };
    }

    private static INDArray byLearntDictionary(INDArray noisy) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list()
                .layer(new ConvPsdLayer.Builder(SIDE)
                        .nOut(128)
                        .encoder(Encoder.THRESHOLD)
                        .rounds(2)
                        .lambda(7 * NOISE)
                        .alpha(Double.POSITIVE_INFINITY)
                        .removePatchMean(true)
                        .build())
                .setInputType(InputType.convolutional(noisy.size(2), noisy.size(3), 1))
                .build());
        // Most of a smooth image's patches are noise, so a warning that the codes explain little is no fault here.
        PsdPretrainer.builder()
                .epochs(4)
                .sampleSize(60_000)
                .build()
                .pretrain(net, Samples.of(noisy).iterator(1));

        // The predictor picks the atoms that stand above the noise. The refit undoes the shrinking of their values.
        PsdCoder coder = PsdCoder.of(net, 0);
        try (INDArray codes = coder.refitCodes(noisy)) {
            return coder.reconstruct(codes, noisy);
        }
    }

    /** Zeroes every patch's small coefficients, except its mean, and averages the patches that cover each pixel. */
    private static INDArray bySlidingDct(INDArray noisy) {
        double[][] forward = new double[SIDE][SIDE];
        double[][] inverse = new double[SIDE][SIDE];
        for (int wave = 0; wave < SIDE; wave++) {
            for (int at = 0; at < SIDE; at++) {
                double length = Math.sqrt(wave == 0 ? SIDE : SIDE / 2.0);
                forward[wave][at] = Math.cos(Math.PI * wave * (at + 0.5) / SIDE) / length;
                inverse[at][wave] = forward[wave][at];
            }
        }
        double[][] image = noisy.reshape(noisy.size(2), noisy.size(3)).toDoubleMatrix();
        double[][] sums = new double[image.length][image[0].length];
        double[][] counts = new double[image.length][image[0].length];
        for (int top = 0; top + SIDE <= image.length; top++) {
            for (int left = 0; left + SIDE <= image[0].length; left++) {
                double[][] waves = transform(forward, transform(forward, image, top, left), 0, 0);
                for (int at = 1; at < SIDE * SIDE; at++) {
                    waves[at / SIDE][at % SIDE] *= Math.abs(waves[at / SIDE][at % SIDE]) > DCT_THRESHOLD ? 1 : 0;
                }
                double[][] patch = transform(inverse, transform(inverse, waves, 0, 0), 0, 0);
                for (int at = 0; at < SIDE * SIDE; at++) {
                    sums[top + at / SIDE][left + at % SIDE] += patch[at / SIDE][at % SIDE];
                    counts[top + at / SIDE][left + at % SIDE]++;
                }
            }
        }
        INDArray means = Nd4j.createFromArray(sums).divi(Nd4j.createFromArray(counts));
        return means.castTo(DataType.FLOAT).reshape(noisy.shape());
    }

    /** Transforms the rows of a patch and transposes it, so that two calls transform both axes. */
    private static double[][] transform(double[][] basis, double[][] image, int top, int left) {
        double[][] result = new double[SIDE][SIDE];
        for (int wave = 0; wave < SIDE; wave++) {
            for (int row = 0; row < SIDE; row++) {
                for (int at = 0; at < SIDE; at++) {
                    result[wave][row] += basis[wave][at] * image[top + row][left + at];
                }
            }
        }
        return result;
    }

    private static double psnr(INDArray image, INDArray clean) {
        return 10 * Math.log10(255.0 * 255 * clean.length() / image.squaredDistance(clean));
    }

    private static void print(String name, double[] figures) {
        System.out.printf(
                "%-12s %9.2f %7.2f %7.2f %6.1f %6.1f%n",
                name, figures[0], figures[1], figures[2], figures[3], figures[4]);
    }
}
