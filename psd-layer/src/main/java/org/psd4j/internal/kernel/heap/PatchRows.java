package org.psd4j.internal.kernel.heap;

import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.kernel.Window;
import org.psd4j.spi.Workers;

/**
 * The patches of images, read in place. Predictions are made a few lines at a time, and finished in the cache.
 *
 * @param factors what each patch is multiplied by, if anything. They are applied to its products
 */
@SuppressWarnings("ArrayRecordComponent")
record PatchRows(HeapMatrix padded, Window window, StridedRows view, double @Nullable [] factors) implements Rows {
    /** Enough positions to pay for a pass over the filters, and few enough to stay in the cache. */
    static final int POSITIONS_AT_ONCE = 144;

    /** Gives the sums Wy for some lines of one image's maps. */
    interface Lines {
        /** How many lines are best taken at once. */
        int count();

        /** The first line of a call must be a multiple of this. */
        int alignment();

        void multiply(int image, int firstLine, int endLine, float[] out, int outAt);
    }

    @Override
    public int rows() {
        return view.rows();
    }

    @Override
    public Matrix timesTransposed(Matrix filters) {
        return needsLines() ? byLines((HeapMatrix) filters, null) : view.timesTransposed(filters);
    }

    @Override
    public Matrix weightedSums(Matrix weights) {
        return view.weightedSums(factors == null ? weights : weights.scaleRows(factors));
    }

    @Override
    public Matrix select(int[] rows) {
        Matrix chosen = view.select(rows);
        return factors == null ? chosen : chosen.scaleRows(Vectors.generate(rows.length, row -> factors[rows[row]]));
    }

    @Override
    public Rows scaleRows(double[] others) {
        return factors == null ? new PatchRows(padded, window, view, others) : Rows.super.scaleRows(others);
    }

    @Override
    public double[] variances(int group) {
        return factors == null && group == window.patchSize()
                ? HeapPatches.variances(padded, window)
                : Rows.super.variances(group);
    }

    @Override
    public Matrix activate(FusedPredictor activation) {
        return needsLines()
                ? byLines((HeapMatrix) activation.filters(), Nonlinearity.of(activation))
                : view.activate(activation);
    }

    /** With few images, threads take bands of each. */
    @Override
    public Matrix activatePooled(FusedPredictor activation, Regions regions) {
        HeapMatrix filters = (HeapMatrix) activation.filters();
        Lines lines = lines(filters);
        Nonlinearity nonlinearity = Nonlinearity.of(activation);
        int pooledLines = regions.rows().size();
        int bandLines = StridedRows.ceilDiv(pooledLines, StridedRows.ceilDiv(Workers.available(), padded.rows()));
        int bands = StridedRows.ceilDiv(pooledLines, bandLines);
        int lineSize = window.output().width() * Simd.padded(filters.rows());
        HeapMatrix result = new HeapMatrix(padded.rows() * regions.output().cells(), filters.rows());
        Workers.forEachChunk(padded.rows() * bands, 1, (task, unused) -> {
            int first = task % bands * bandLines;
            int last = Math.min(pooledLines, first + bandLines) - 1;
            LinePooler pooler = new LinePooler(regions, result, task / bands, first, last + 1);
            float[] maps = Scratch.MAPS.atLeast(lines.count() * lineSize);
            int start = regions.rows().get(first).start();
            int end = regions.rows().get(last).end();
            for (int y = start - start % lines.alignment(); y < end; y += lines.count()) {
                int count = Math.min(lines.count(), end - y);
                lines.multiply(task / bands, y, y + count, maps, 0);
                scale(task / bands, y, y + count, maps, 0, result.stride());
                for (int line = 0; line < count; line++) {
                    nonlinearity.apply(maps, maps, line * lineSize, (line + 1) * lineSize);
                    pooler.add(y + line, maps, line * lineSize);
                }
            }
        });
        return result;
    }

    private Matrix byLines(HeapMatrix filters, @Nullable Nonlinearity nonlinearity) {
        Lines lines = lines(filters);
        int height = window.output().height();
        int blocks = StridedRows.ceilDiv(height, lines.count());
        int lineSize = window.output().width() * Simd.padded(filters.rows());
        HeapMatrix result = HeapMatrix.unfilled(rows(), filters.rows());
        Workers.forEachChunk(padded.rows() * blocks, 1, (task, unused) -> {
            int first = task % blocks * lines.count();
            int end = Math.min(height, first + lines.count());
            int at = (task / blocks * height + first) * lineSize;
            lines.multiply(task / blocks, first, end, result.data(), at);
            scale(task / blocks, first, end, result.data(), at, result.stride());
            if (nonlinearity != null) {
                nonlinearity.apply(result.data(), result.data(), at, at + (end - first) * lineSize);
            }
        });
        return result;
    }

    private boolean needsLines() {
        return factors != null || Winograd.pays(window);
    }

    /** Applies the factors to the products of some lines of one image, which start at {@code at}. */
    private void scale(int image, int firstLine, int endLine, float[] products, int at, int stride) {
        int width = window.output().width();
        int first = image * window.output().cells() + firstLine * width;
        for (int row = 0; factors != null && row < (endLine - firstLine) * width; row++) {
            int start = at + row * stride;
            Loops.FLAT.scale(products, (float) factors[first + row], products, start, start + stride);
        }
    }

    private Lines lines(HeapMatrix filters) {
        return Winograd.pays(window)
                ? new Winograd(padded, window, filters)
                : new Direct(view, window.output(), filters.transposedPanels());
    }

    private record Direct(StridedRows view, Grid output, Panels filters) implements Lines {
        @Override
        public int count() {
            return Math.max(1, POSITIONS_AT_ONCE / output.width());
        }

        @Override
        public int alignment() {
            return 1;
        }

        @Override
        public void multiply(int image, int firstLine, int endLine, float[] out, int outAt) {
            int start = image * output.cells();
            view.multiply(start + firstLine * output.width(), start + endLine * output.width(), filters, out, outAt);
        }
    }
}
