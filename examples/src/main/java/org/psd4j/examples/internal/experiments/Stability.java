package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.examples.internal.Plot;
import org.psd4j.model.Preprocessing;
import org.psd4j.solver.SparseSolver;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/** Figure 4: how often a unit keeps its sign from one frame of a video to the next. */
public final class Stability {
    private static final int SIDE = 9;
    private static final int GRID = 28;
    private static final double DENSITY = 0.04;
    private static final String SIGNS = "-0+";
    /** P(−|−), P(0|0) and P(+|+) in the paper, for each of the three columns. */
    private static final double[][] PAPER = {{0.60, 0.99, 0.59}, {0.94, 1.00, 0.95}, {0.54, 0.98, 0.59}};

    private Stability() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Samples video = data.foreman().samples(ImagePipeline.grey());
        int frames = Math.min(video.size(), context.size(Integer.MAX_VALUE, 10));
        List<INDArray> patches = IntStream.range(0, frames)
                .mapToObj(frame -> patches(video.read(frame)))
                .toList();
        Samples natural = Samples.of(data.standardPatches("train", SIDE, context.size(100_000, 3000), context.seed()));
        MultiLayerNetwork network = context.network(
                natural.shape(), new PsdLayer.Builder().nOut(128).lambda(4).build());
        context.pretrain(network, natural, 4);
        PsdCoder coder = PsdCoder.of(network, 0);

        context.say("Coding %d frames", frames);
        SparseSolver.Prepared solver = SparseSolver.featureSign().prepare(coder.dictionary());
        INDArray some = Nd4j.vstack(IntStream.range(0, 10)
                .mapToObj(i -> patches.get(i * frames / 10))
                .toList());
        double lambda = lambdaForDensity(solver, some);
        List<float[]> exact = patches.stream()
                .map(frame -> values(solver.solve(frame, lambda).codes()))
                .toList();
        List<float[]> predicted =
                patches.stream().map(frame -> values(coder.predictCodes(frame))).toList();
        double density =
                exact.stream().mapToDouble(Stability::density).average().orElseThrow();
        float threshold = threshold(predicted, density);
        int[] inOrder = IntStream.range(0, frames).toArray();
        Map<String, double[][]> results = new LinkedHashMap<>();
        results.put("Feature-sign", transitions(exact, 0, inOrder));
        results.put("Predictor", transitions(predicted, threshold, inOrder));
        results.put(
                "Predictor, random pairs",
                transitions(predicted, threshold, Draws.permutation(frames, Draws.at(context.seed()))));

        List<double[][]> columns = List.copyOf(results.values());
        report.value("exactStaysPositive", columns.get(0)[2][2])
                .value("predictorStaysPositive", columns.get(1)[2][2])
                .value("density", density);
        tabulate(results, report, context.out().resolve("stability.png"));
        report.text(
                "The paper's figures are in brackets. %.1f%% of the codes are non-zero, over %d frames of"
                        + " lossy video; the paper had 400.",
                100 * density, frames);
    }

    private static INDArray patches(INDArray frame) {
        float[][] pixels = frame.reshape(frame.size(2), frame.size(3)).toFloatMatrix();
        float[][] patches = new float[GRID * GRID][SIDE * SIDE];
        for (int patch = 0; patch < patches.length; patch++) {
            int top = patch / GRID * (pixels.length - SIDE) / (GRID - 1);
            int left = patch % GRID * (pixels[0].length - SIDE) / (GRID - 1);
            for (int y = 0; y < SIDE; y++) {
                System.arraycopy(pixels[top + y], left, patches[patch], y * SIDE, SIDE);
            }
        }
        return Preprocessing.perSample(SIDE * SIDE).apply(Nd4j.createFromArray(patches));
    }

    private static double lambdaForDensity(SparseSolver.Prepared solver, INDArray patches) {
        double low = 0;
        double high = 2 * SIDE;
        while (high - low > 0.02) {
            double middle = (low + high) / 2;
            if (Measures.density(solver.solve(patches, middle).codes()) > DENSITY) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return high;
    }

    /** The magnitude that this share of the values exceeds. */
    private static float threshold(List<float[]> frames, double density) {
        int length = frames.get(0).length;
        float[] magnitudes = new float[frames.size() * length];
        for (int i = 0; i < magnitudes.length; i++) {
            magnitudes[i] = Math.abs(frames.get(i / length)[i % length]);
        }
        Arrays.sort(magnitudes);
        return magnitudes[(int) ((1 - density) * (magnitudes.length - 1))];
    }

    /** P(now | before), indexed by before and then now. */
    private static double[][] transitions(List<float[]> frames, float threshold, int[] order) {
        double[][] counts = new double[3][3];
        for (int step = 1; step < order.length; step++) {
            float[] before = frames.get(order[step - 1]);
            float[] now = frames.get(order[step]);
            for (int unit = 0; unit < now.length; unit++) {
                counts[sign(before[unit], threshold)][sign(now[unit], threshold)]++;
            }
        }
        return Arrays.stream(counts)
                .map(row -> Arrays.stream(row)
                        .map(count -> count / Math.max(1, Arrays.stream(row).sum()))
                        .toArray())
                .toArray(double[][]::new);
    }

    private static void tabulate(Map<String, double[][]> results, Report report, Path picture) throws IOException {
        List<String> names = List.copyOf(results.keySet());
        Report.Table table = report.table(
                Stream.concat(Stream.of("Transition"), names.stream()).toArray(String[]::new));
        Plot plot = new Plot("Sign transitions between frames", "Transition", "Probability");
        List<String> transitions = new ArrayList<>();
        for (int index = 0; index < 9; index++) {
            int before = index / 3;
            int now = index % 3;
            transitions.add(SIGNS.charAt(before) + " to " + SIGNS.charAt(now));
            List<String> cells = new ArrayList<>(List.of(transitions.get(index)));
            results.forEach((name, probabilities) -> {
                plot.add(name, 0, probabilities[before][now]);
                String paper = before == now ? " (" + Report.fixed(PAPER[names.indexOf(name)][now], 2) + ")" : "";
                cells.add(Report.fixed(probabilities[before][now], 2) + paper);
            });
            table.row(cells.toArray());
        }
        plot.saveBars(transitions, picture);
    }

    private static int sign(float value, float threshold) {
        return value > threshold ? 2 : value < -threshold ? 0 : 1;
    }

    private static double density(float[] codes) {
        return (double) IntStream.range(0, codes.length)
                        .filter(i -> codes[i] != 0)
                        .count()
                / codes.length;
    }

    private static float[] values(INDArray codes) {
        return codes.data().asFloat();
    }
}
