package org.psd4j.examples.internal;

import java.util.stream.DoubleStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The figures that experiments report. */
public final class Measures {
    private static final long WARM_UP_NANOS = 1_000_000_000;
    private static final int TIMINGS = 5;

    private Measures() {}

    /** The variance of the signal over that of the difference, in dB. */
    public static double snr(INDArray signal, INDArray approximation) {
        return 10 * Math.log10(variance(signal) / variance(signal.sub(approximation)));
    }

    public static double density(INDArray codes) {
        return mean(Transforms.abs(Transforms.sign(codes), false));
    }

    /** The mean ℓ₁ norm of the rows. */
    public static double meanNorm(INDArray codes) {
        return mean(Transforms.abs(codes)) * codes.columns();
    }

    public static double rootMeanSquare(INDArray values) {
        return Math.sqrt(mean(values.mul(values)));
    }

    /** The median of a few timings, after at least a second of warming up. */
    public static double seconds(Runnable work) {
        long start = System.nanoTime();
        do {
            work.run();
        } while (System.nanoTime() - start < WARM_UP_NANOS);
        return DoubleStream.generate(() -> secondsOnce(work))
                .limit(TIMINGS)
                .sorted()
                .toArray()[TIMINGS / 2];
    }

    public static double secondsOnce(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    private static double mean(INDArray values) {
        return values.castTo(DataType.DOUBLE).meanNumber().doubleValue();
    }

    private static double variance(INDArray values) {
        return values.castTo(DataType.DOUBLE).varNumber().doubleValue();
    }
}
