package org.psd4j.internal.kernel.heap;

import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.spi.Workers;

/** A matrix as the right side of products. Each form is made on first use and kept, since weights serve many. */
final class PackedForms {
    /** Rounding filters to bytes costs about as much as a screen saves on this many rows. */
    private static final int ROWS_TO_ROUND = 1024;

    private final HeapMatrix matrix;
    private volatile @Nullable Panels plain;
    private volatile @Nullable Panels transposed;
    private @Nullable Mixed mixed;
    private @Nullable ByteFilters bytes;
    private long rowsToScreen;

    // Whether each form has been used since the values last changed.
    private boolean plainUsed;
    private boolean transposedUsed;

    private record Mixed(Grid kernel, List<Panels> points) {}

    PackedForms(HeapMatrix matrix) {
        this.matrix = matrix;
    }

    Panels plain() {
        Panels packed = plain;
        return packed != null && plainUsed ? packed : packPlain();
    }

    Panels transposed() {
        Panels packed = transposed;
        return packed != null && transposedUsed ? packed : packTransposed();
    }

    /** The matrix as {@link Winograd} takes its filters. */
    synchronized List<Panels> mixed(Grid kernel) {
        if (mixed == null || !mixed.kernel().equals(kernel)) {
            mixed = new Mixed(kernel, Winograd.mix((HeapMatrix) matrix.transposed(), kernel));
        }
        return mixed.points();
    }

    /** Counts some rows that could be screened, and returns the matrix in bytes once they have been enough. */
    synchronized @Nullable ByteFilters bytes(int rows, Supplier<ByteFilters> rounding) {
        rowsToScreen += rows;
        if (bytes == null && rowsToScreen >= ROWS_TO_ROUND) {
            bytes = rounding.get();
        }
        return bytes;
    }

    /** Drops the forms that are out of use, and returns work that brings some rows of the others up to date. */
    synchronized Workers.Chunk changing() {
        Panels keptPlain = plainUsed ? plain : null;
        Panels keptTransposed = transposedUsed ? transposed : null;
        plain = keptPlain;
        transposed = keptTransposed;
        mixed = null;
        bytes = null;
        rowsToScreen = 0;
        Stream.of(keptPlain, keptTransposed)
                .filter(Objects::nonNull)
                .forEach(panels -> panels.natively().forget());
        plainUsed = false;
        transposedUsed = false;
        return (from, to) -> {
            if (keptPlain != null) {
                keptPlain.copy(matrix, from, to);
            }
            if (keptTransposed != null) {
                keptTransposed.copyTransposed(matrix, from, to);
            }
        };
    }

    private synchronized Panels packPlain() {
        Panels packed = plain;
        if (packed == null) {
            packed = Panels.of(matrix, float[]::new);
            plain = packed;
        }
        plainUsed = true;
        return packed;
    }

    private synchronized Panels packTransposed() {
        Panels packed = transposed;
        if (packed == null) {
            packed = Panels.ofTransposed(matrix);
            transposed = packed;
        }
        transposedUsed = true;
        return packed;
    }
}
