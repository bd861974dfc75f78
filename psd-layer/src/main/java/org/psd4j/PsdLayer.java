package org.psd4j;

import org.psd4j.internal.geometry.DenseGeometry;
import org.psd4j.internal.geometry.Geometry;

/**
 * A dense PSD layer: batch × nIn in, batch × nOut out.
 *
 * <pre>{@code
 * new PsdLayer.Builder().nIn(81).nOut(64).lambda(1.5).build();
 * }</pre>
 */
public final class PsdLayer extends BasePsdLayer {
    private static final long serialVersionUID = 1;

    /** For JSON. */
    private PsdLayer() {}

    private PsdLayer(Builder builder) {
        super(builder);
        finish(builder);
    }

    @Override
    Geometry geometry() {
        return new DenseGeometry(label(), Math.toIntExact(nIn), false);
    }

    /** Builds a {@link PsdLayer}; only {@code nOut} is required. */
    @SuppressWarnings("unchecked") // DL4J declares <E extends Layer> E build()
    public static final class Builder extends BasePsdLayer.Builder<Builder> {

        @Override
        Builder self() {
            return this;
        }

        /**
         * Finishes the configuration.
         *
         * @return a layer from [batch, nIn] to [batch, nOut]
         * @throws IllegalArgumentException if a setting is out of range, or two conflict
         */
        @Override
        public PsdLayer build() {
            return new PsdLayer(this);
        }
    }
}
