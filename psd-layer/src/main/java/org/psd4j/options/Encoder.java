package org.psd4j.options;

/** The predictor's nonlinearity, applied to s = Wy + d and then scaled by the gain g. */
public enum Encoder {
    /** g ⊙ tanh s, equation 3 of the paper. */
    TANH,
    /** g ⊙ (s − tanh s). It is flat around zero, so it predicts sparse codes far better. */
    SHRINKAGE,

    /** soft(g ⊙ s, θ), with a threshold θ that is learnt for each unit. It gives exact zeros, and can run in rounds. */
    THRESHOLD,

    /** The k strongest values of g ⊙ s, and zero elsewhere. It needs no λ, and can run in rounds. */
    TOP_K
}
