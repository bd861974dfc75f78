package org.psd4j.internal.kernel.vector;

import java.util.Arrays;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Predictor;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Workers;

/** Equation 3 and what follows it, applied to each block of the product while that is still in the cache. */
final class FusedPredictor {
    /** Enough positions to pay for a pass over the weights, and few enough to stay in the cache. */
    private static final int POSITIONS_AT_ONCE = 144;

    private final StridedRows inputs;
    private final Panels weights;
    private final int units;
    private final Nonlinearity nonlinearity;

    FusedPredictor(StridedRows inputs, Predictor predictor, boolean absolute) {
        this.inputs = inputs;
        this.weights = ((HeapMatrix) predictor.weights()).panels();
        this.units = predictor.weights().columns();
        this.nonlinearity = Nonlinearity.of(predictor, absolute);
    }

    Panels weights() {
        return weights;
    }

    /** Predicts rows {@code from} up to {@code to} into zeros at {@code outAt}. */
    void predict(int from, int to, float[] out, int outAt) {
        inputs.multiply(from, to, weights, out, outAt);
        nonlinearity.apply(out, out, outAt, outAt + (to - from) * weights.stride());
    }

    /** Predicts and pools a few lines of the maps at a time. With few images, threads take bands of each. */
    Matrix pooled(Regions regions) {
        int images = inputs.rows() / regions.input().cells();
        int lines = regions.rows().size();
        int bandLines = StridedRows.ceilDiv(lines, StridedRows.ceilDiv(Workers.available(), images));
        int bands = StridedRows.ceilDiv(lines, bandLines);
        HeapMatrix result = new HeapMatrix(images * regions.output().cells(), units);
        Workers.forEachChunk(images * bands, 1, (task, unused) -> {
            int first = task % bands * bandLines;
            poolBand(regions, task / bands, first, Math.min(lines, first + bandLines), result);
        });
        return result;
    }

    private void poolBand(Regions regions, int image, int firstLine, int endLine, HeapMatrix result) {
        LinePooler pooler = new LinePooler(regions, result, image, firstLine, endLine);
        int width = regions.input().width();
        int linesAtOnce = Math.max(1, POSITIONS_AT_ONCE / width);
        float[] maps = new float[linesAtOnce * width * weights.stride()];
        int end = regions.rows().get(endLine - 1).end();
        for (int y = regions.rows().get(firstLine).start(); y < end; y += linesAtOnce) {
            int count = Math.min(linesAtOnce, end - y);
            int position = image * regions.input().cells() + y * width;
            Arrays.fill(maps, 0);
            predict(position, position + count * width, maps, 0);
            for (int line = 0; line < count; line++) {
                pooler.add(y + line, maps, line * width * weights.stride());
            }
        }
    }
}
