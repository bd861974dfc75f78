package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.model.ImageScorer;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.Samples;

/** Runs an {@link ImageScorer} over many images. */
public final class ImageScores {
    /** Without a threshold, a map is fully red at this multiple of its image's error. */
    private static final double USUAL_PEAK = 3;

    private ImageScores() {}

    /** {@return each image's score} */
    public static double[] of(ImageScorer scorer, Samples images) {
        DoubleStream.Builder scores = DoubleStream.builder();
        images.forEachBatch((batch, from) -> scorer.score(batch).forEach(result -> scores.add(result.score())));
        return scores.build().toArray();
    }

    /**
     * Writes CSV with each image's ids, score, the x and y of its worst patch, its error and, given a threshold, its
     * alarm.
     *
     * @param threshold the score above which an image raises an alarm, or infinity for none
     * @param maps a folder for the heat maps, each named as its image's path or row with ".png" added; or null
     * @return each image's score
     * @throws IOException if the writer fails, or a map cannot be written
     */
    public static double[] write(ImageScorer scorer, Samples images, double threshold, Writer out, @Nullable Path maps)
            throws IOException {
        boolean alarms = Double.isFinite(threshold);
        ResultCsv csv = new ResultCsv(
                out,
                images,
                alarms ? List.of("score", "x", "y", "error", "alarm") : List.of("score", "x", "y", "error"));
        double[] scores = new double[images.size()];
        try {
            images.forEachBatch((batch, from) -> {
                int row = from;
                for (ImageScorer.Result result : scorer.score(batch)) {
                    List<Object> cells = new ArrayList<>(List.of(
                            (float) result.score(), (float) result.x(), (float) result.y(), (float) result.error()));
                    if (alarms) {
                        cells.add(result.score() > threshold ? 1 : 0);
                    }
                    csv.write(row, cells);
                    if (maps != null) {
                        INDArray image = batch.get(NDArrayIndex.interval(row - from, row - from + 1));
                        double limit = alarms ? threshold : USUAL_PEAK * result.error();
                        draw(image, result, limit, mapFile(maps, images, row));
                    }
                    scores[row++] = result.score();
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        out.flush();
        return scores;
    }

    private static Path mapFile(Path maps, Samples images, int row) {
        Path file = maps.resolve(images.id(row).get(0) + ".png");
        if (!file.toAbsolutePath().normalize().startsWith(maps.toAbsolutePath().normalize())) {
            throw new IllegalArgumentException("The map %s would lie outside %s.".formatted(file, maps));
        }
        return file;
    }

    /** Red sets in at two thirds of the limit, which leaves a healthy image mostly grey. */
    private static void draw(INDArray image, ImageScorer.Result result, double limit, Path file) {
        try {
            Pictures.save(new Thumbnails(image).withHeat((x, y) -> 3 * result.errorAt(x, y) / limit - 2), file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
