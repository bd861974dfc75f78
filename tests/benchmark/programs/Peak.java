import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** Prints the GFLOPS of twelve independent chains of fused multiply-adds on each thread: the best of many rounds. */
public final class Peak {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final int CHAINS = 12;
    private static final int STEPS = 10_000;
    private static final int CALLS = 2000;

    private Peak() {}

    public static void main(String[] arguments) {
        int threads = Integer.getInteger("psd4j.threads");
        long best = Long.MAX_VALUE;
        for (long end = System.nanoTime() + 4_000_000_000L; System.nanoTime() < end; ) {
            long start = System.nanoTime();
            IntStream.range(0, threads).parallel().forEach(thread -> {
                float[] values = new float[CHAINS + SPECIES.length()];
                IntStream.range(0, CALLS).forEach(call -> multiplyAndAdd(values));
            });
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(2.0 * SPECIES.length() * CHAINS * STEPS * CALLS * threads / best);
    }

    /** Each chain starts from a load of its own, or the compiler would merge them. */
    private static void multiplyAndAdd(float[] values) {
        FloatVector x = FloatVector.broadcast(SPECIES, values[0]);
        FloatVector a = FloatVector.fromArray(SPECIES, values, 0);
        FloatVector b = FloatVector.fromArray(SPECIES, values, 1);
        FloatVector c = FloatVector.fromArray(SPECIES, values, 2);
        FloatVector d = FloatVector.fromArray(SPECIES, values, 3);
        FloatVector e = FloatVector.fromArray(SPECIES, values, 4);
        FloatVector f = FloatVector.fromArray(SPECIES, values, 5);
        FloatVector g = FloatVector.fromArray(SPECIES, values, 6);
        FloatVector h = FloatVector.fromArray(SPECIES, values, 7);
        FloatVector i = FloatVector.fromArray(SPECIES, values, 8);
        FloatVector j = FloatVector.fromArray(SPECIES, values, 9);
        FloatVector k = FloatVector.fromArray(SPECIES, values, 10);
        FloatVector l = FloatVector.fromArray(SPECIES, values, 11);
        for (int step = 0; step < STEPS; step++) {
            a = x.fma(x, a);
            b = x.fma(x, b);
            c = x.fma(x, c);
            d = x.fma(x, d);
            e = x.fma(x, e);
            f = x.fma(x, f);
            g = x.fma(x, g);
            h = x.fma(x, h);
            i = x.fma(x, i);
            j = x.fma(x, j);
            k = x.fma(x, k);
            l = x.fma(x, l);
        }
        a.add(b)
                .add(c)
                .add(d)
                .add(e)
                .add(f)
                .add(g)
                .add(h)
                .add(i)
                .add(j)
                .add(k)
                .add(l)
                .intoArray(values, 0);
    }
}
