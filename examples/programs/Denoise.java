import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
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
import org.psd4j.solver.SparseSolver;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/** Denoising: learn a dictionary from the noisy photograph itself, and rebuild it from sparse codes. */
final class Denoise {
    private Denoise() {}

    public static void main(String[] arguments) throws IOException {
        double noise = 25;
        INDArray clean = BundledData.photographs(ImagePipeline.grey().resize(256, 256))
                .get(1)
                .sub(128);
        Nd4j.getRandom().setSeed(1);
        INDArray noisy = Nd4j.randn(DataType.FLOAT, clean.shape()).muli(noise).addi(clean);
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list()
                .layer(new ConvPsdLayer.Builder(8)
                        .nOut(96)
                        .encoder(Encoder.SHRINKAGE)
                        .lambda(6 * noise)
                        .build())
                .setInputType(InputType.convolutional(256, 256, 1))
                .build());
        PsdPretrainer.builder()
                .epochs(2)
                .build()
                .pretrain(net, Samples.of(noisy).iterator(1));

        // Matching pursuit keeps the atoms that stand above the noise, and does not shrink them as the penalty would.
        PsdCoder coder = PsdCoder.of(net, 0);
        INDArray denoised = coder.reconstruct(coder.exactCodes(noisy, SparseSolver.matchingPursuit(12)));
        for (INDArray image : List.of(noisy, denoised)) {
            System.out.printf(
                    "PSNR %.1f dB%n", 10 * Math.log10(255.0 * 255 * clean.length() / image.squaredDistance(clean)));
        }
        Pictures.save(Pictures.tiles(Nd4j.concat(0, clean, noisy, denoised), 3), Path.of("psd-output", "denoised.png"));
    }
}
