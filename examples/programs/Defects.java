import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.math3.stat.StatUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.examples.BundledData;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Detection;
import org.psd4j.zoo.job.ImageScores;
import org.psd4j.zoo.job.Training;

/**
 * Finding defects: train on tiles from the top half of a texture, and score tiles from the bottom half, with and
 * without a planted defect. The arguments are images of textures; by default it takes the bundled gravel.
 */
final class Defects {
    private static final int SIDE = 64;
    private static final int RADIUS = 6;

    private enum Kind {
        NONE,
        SCRATCH,
        HOLE,
        SPECKLE,
        TWIST,
        SMUDGE
    }

    private Defects() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 0) {
            measure("gravel", BundledData.photographs(ImagePipeline.grey()).get(4));
        }
        for (String file : arguments) {
            measure(file, ImagePipeline.grey().read(Path.of(file)));
        }
    }

    private static void measure(String name, INDArray image) {
        double[][] texture = image.reshape(image.size(2), image.size(3)).toDoubleMatrix();
        double[][] top = Arrays.copyOfRange(texture, 0, texture.length / 2);
        double[][] bottom = Arrays.copyOfRange(texture, texture.length / 2, texture.length);
        Samples healthy = tiles(top, Kind.NONE);
        PsdModel model = new Training().run(healthy).model();
        PsdModel detector =
                new Training().architecture(Architecture.ANOMALY).run(healthy).model();

        System.out.printf("%s%n%-8s %11s %15s %13s%n", name, "AUROC", "Patch error", "Random filters", "Defect model");
        double[] learnt = aurocs(ImageScorer.of(model), bottom);
        double[] random = aurocs(ImageScorer.of(RandomFilters.of(model, 1)), bottom);
        double[] pooled = aurocs(ImageScorer.of(detector), bottom);
        for (int kind = 1; kind < learnt.length; kind++) {
            System.out.printf(
                    "%-8s %11.2f %15.2f %13.2f%n", Kind.values()[kind], learnt[kind], random[kind], pooled[kind]);
        }
    }

    /** For each kind of defect, the chance that a tile with one scores above a tile without. */
    private static double[] aurocs(ImageScorer scorer, double[][] texture) {
        List<double[]> scores = Arrays.stream(Kind.values())
                .map(kind -> ImageScores.of(scorer, tiles(texture, kind)))
                .toList();
        double[] healthy = scores.get(Kind.NONE.ordinal());
        return scores.stream()
                .map(faulty -> Detection.of(ArrayUtils.addAll(healthy, faulty), 0, row -> row >= healthy.length))
                .mapToDouble(Detection::auroc)
                .toArray();
    }

    /** Cuts a texture into tiles, and plants a defect in each. */
    private static Samples tiles(double[][] texture, Kind kind) {
        Random random = new Random(1);
        List<double[]> tiles = new ArrayList<>();
        for (int top = 0; top + SIDE <= texture.length; top += SIDE) {
            for (int left = 0; left + SIDE <= texture[0].length; left += SIDE) {
                double[] tile = new double[SIDE * SIDE];
                for (int row = 0; row < SIDE; row++) {
                    System.arraycopy(texture[top + row], left, tile, row * SIDE, SIDE);
                }
                tiles.add(planted(tile, kind, random));
            }
        }
        return Samples.of(Nd4j.createFromArray(tiles.toArray(double[][]::new)).reshape(-1, 1, SIDE, SIDE));
    }

    /** A defect's depth is in proportion to the tile's own contrast. */
    private static double[] planted(double[] tile, Kind kind, Random random) {
        double mean = StatUtils.mean(tile);
        double deviation = Math.sqrt(StatUtils.variance(tile));
        int x = SIDE / 4 + random.nextInt(SIDE / 2);
        int y = SIDE / 4 + random.nextInt(SIDE / 2);
        double angle = kind == Kind.TWIST ? Math.PI / 4 : Math.PI * random.nextDouble();
        return IntStream.range(0, tile.length)
                .mapToDouble(at -> {
                    int right = at % SIDE - x;
                    int down = at / SIDE - y;
                    double along = right * Math.cos(angle) + down * Math.sin(angle);
                    double beside = down * Math.cos(angle) - right * Math.sin(angle);
                    if (Math.hypot(along, beside) >= (kind == Kind.SCRATCH ? 2 * RADIUS : RADIUS)) {
                        return tile[at];
                    }
                    return switch (kind) {
                        case NONE -> tile[at];
                        case SCRATCH -> tile[at] + 2 * deviation * Math.exp(-beside * beside);
                        case HOLE -> mean - 2.5 * deviation;
                        case SPECKLE -> tile[at] + 0.5 * deviation * random.nextGaussian();
                        case TWIST -> tile[(y + (int) Math.round(beside)) * SIDE + x + (int) Math.round(along)];
                        case SMUDGE -> (tile[at - 1] + tile[at + 1] + tile[at - SIDE] + tile[at + SIDE]) / 4;
                    };
                })
                .map(value -> Math.max(0, Math.min(255, value)))
                .toArray();
    }
}
