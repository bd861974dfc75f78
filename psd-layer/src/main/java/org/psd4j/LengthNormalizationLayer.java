package org.psd4j;

import org.psd4j.internal.stage.Transform;
import org.psd4j.internal.stage.UnitLength;

/** Scales each sample, taken as one vector, to unit length. An all-zero sample stays zero. */
public final class LengthNormalizationLayer extends TransformLayer {
    private static final long serialVersionUID = 1;

    @Override
    Transform transform() {
        return new UnitLength();
    }
}
