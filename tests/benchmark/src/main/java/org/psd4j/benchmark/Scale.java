package org.psd4j.benchmark;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/** Runs one large job, and prints its time and the process's peak memory. It reads Linux's /proc. */
public final class Scale {
    private Scale() {}

    /** Takes "patches COUNT", "embeddings COUNT", "wide" or "image". */
    public static void main(String[] arguments) throws IOException {
        Runnable work =
                switch (arguments[0]) {
                    case "patches" -> pretraining(9, 64, Integer.parseInt(arguments[1]));
                    case "wide" -> pretraining(32, 4096, 12_800);
                    case "embeddings" -> embeddings(Integer.parseInt(arguments[1]));
                    case "image" -> largeImage();
                    default -> throw new IllegalArgumentException("There is no job " + arguments[0] + ".");
                };
        long start = System.nanoTime();
        work.run();
        double seconds = (System.nanoTime() - start) / 1e9;
        System.gc();
        long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        String peak = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmHWM"))
                .findFirst()
                .orElseThrow();
        System.out.printf(
                Locale.ROOT, "%.1f %d %d%n", seconds, heap >> 20, Long.parseLong(peak.replaceAll("\\D", "")) >> 10);
    }

    /** Every batch is a new array, as a reader's would be. */
    private static Runnable pretraining(int side, int units, int samples) {
        INDArray pool = Inputs.patches(12_800, side, 1);
        List<DataSet> batches = Inputs.batches(pool, 128);
        MultiLayerNetwork network =
                Inputs.untrained(new PsdLayer.Builder().nOut(units).build(), pool);
        Iterable<DataSet> stream = () -> IntStream.range(0, samples / 128)
                .mapToObj(batch -> new DataSet(
                        batches.get(batch % batches.size()).getFeatures().dup(), null))
                .iterator();
        return () -> PsdPretrainer.builder().epochs(1).build().pretrain(network, new ExistingDataSetIterator(stream));
    }

    /** One epoch of {@code psd train --units 16384 --active 32 --rounds 1}, on a file of bytes made from patches. */
    private static Runnable embeddings(int rows) throws IOException {
        int width = 768;
        float[][] pool = Inputs.patches(20_000, 28, 1).toFloatMatrix();
        Path file = Files.createTempFile("embeddings", ".npy");
        file.toFile().deleteOnExit();
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            String header = "{'descr': '|i1', 'fortran_order': False, 'shape': (%d, %d), }".formatted(rows, width);
            out.write("\u0093NUMPY\u0001\u0000v\u0000%-117s\n".formatted(header).getBytes(StandardCharsets.ISO_8859_1));
            SplittableRandom random = new SplittableRandom(1);
            byte[] row = new byte[width];
            for (int written = 0; written < rows; written++) {
                float[] first = pool[random.nextInt(pool.length)];
                float[] second = pool[random.nextInt(pool.length)];
                for (int column = 0; column < width; column++) {
                    row[column] = (byte) (8 * (first[column] + second[column]));
                }
                out.write(row);
            }
        }
        Samples samples = new DataReader().open(file);
        return () -> new Training()
                .adjust(zoo -> zoo.units(16_384).active(32).rounds(1))
                .epochs(1)
                .run(samples);
    }

    private static Runnable largeImage() {
        INDArray image = Nd4j.randn(DataType.FLOAT, 1, 1, 3000, 4000);
        MultiLayerNetwork network = Inputs.untrained(Jobs.stageLayer(), image);
        return () -> network.output(image);
    }
}
