package org.psd4j.internal.kernel.nd4j;

import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Regions.Span;
import org.psd4j.options.Pooling;

/** Pooling one axis at a time, since ND4J's own operations know only windows of one size. */
record Nd4jPooling(Regions regions) {
    private static final int VERTICAL = 1;
    private static final int HORIZONTAL = 2;

    INDArray forward(INDArray maps) {
        INDArray narrowed = pool(shaped(maps, regions.input()), HORIZONTAL, regions.columns());
        return pool(narrowed, VERTICAL, regions.rows()).reshape(-1, maps.size(1));
    }

    INDArray backward(INDArray maps, INDArray gradient) {
        INDArray input = shaped(maps, regions.input());
        INDArray narrowed = pool(input, HORIZONTAL, regions.columns());
        INDArray narrowedGradient = unpool(narrowed, shaped(gradient, regions.output()), VERTICAL, regions.rows());
        return unpool(input, narrowedGradient, HORIZONTAL, regions.columns()).reshape(maps.shape());
    }

    private INDArray pool(INDArray input, int axis, List<Span> spans) {
        long[] shape = input.shape().clone();
        shape[axis] = spans.size();
        INDArray output = Nd4j.createUninitialized(input.dataType(), shape);
        for (int i = 0; i < spans.size(); i++) {
            INDArray window =
                    slice(input, axis, spans.get(i).start(), spans.get(i).end());
            slice(output, axis, i, i + 1).assign(isMax() ? window.max(true, axis) : window.mean(true, axis));
        }
        return output;
    }

    private INDArray unpool(INDArray input, INDArray gradient, int axis, List<Span> spans) {
        INDArray result = Nd4j.zeros(input.dataType(), input.shape());
        INDArray pooled = pool(input, axis, spans);
        for (int i = 0; i < spans.size(); i++) {
            Span span = spans.get(i);
            INDArray unclaimed = slice(gradient, axis, i, i + 1).dup('c');
            INDArray summary = slice(pooled, axis, i, i + 1).dup('c');
            for (int at = span.start(); at < span.end(); at++) {
                INDArray share;
                if (isMax()) {
                    // Not eq, which allows a tolerance.
                    share = slice(input, axis, at, at + 1)
                            .lt(summary)
                            .castTo(input.dataType())
                            .rsubi(1)
                            .muli(unclaimed);
                    unclaimed.subi(share);
                } else {
                    share = unclaimed.div(span.length());
                }
                slice(result, axis, at, at + 1).addi(share);
            }
        }
        return result;
    }

    private boolean isMax() {
        return regions.kind() == Pooling.Kind.MAX;
    }

    private static INDArray shaped(INDArray maps, Grid grid) {
        return maps.reshape(maps.size(0) / grid.cells(), grid.height(), grid.width(), maps.size(1));
    }

    private static INDArray slice(INDArray maps, int axis, int from, int to) {
        INDArrayIndex[] indices = {NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.all()};
        indices[axis] = NDArrayIndex.interval(from, to);
        return maps.get(indices);
    }
}
