package org.psd4j;

import org.psd4j.internal.stage.SignedRoot;
import org.psd4j.internal.stage.Transform;

/** Takes sign(x)·√|x| of every value, so that a few large pooled features do not drown the rest. */
public final class PowerNormalizationLayer extends TransformLayer {
    private static final long serialVersionUID = 1;

    @Override
    Transform transform() {
        return new SignedRoot();
    }
}
