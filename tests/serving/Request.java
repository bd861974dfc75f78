import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;

/** What benchmark.py asks of a Java server. */
record Request(Path model, float[] sample, double seconds, long[] shape) {

    static Request of(String[] arguments) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(Path.of(arguments[1])));
        float[] sample = new float[bytes.capacity() / Float.BYTES];
        bytes.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(sample);
        long[] shape =
                Arrays.stream(arguments).skip(3).mapToLong(Long::parseLong).toArray();
        return new Request(Path.of(arguments[0]), sample, Double.parseDouble(arguments[2]), shape);
    }

    /** The server goes from a float array to a float array, so its copies count. */
    void answerWith(Callable<float[]> server) throws Exception {
        double squares = 0;
        for (float feature : server.call()) {
            squares += feature * feature;
        }
        System.out.println(Math.sqrt(squares));
        if (seconds > 0) {
            medianMilliseconds(server, 2 * seconds);
            System.out.println(medianMilliseconds(server, seconds));
        }
    }

    private static double medianMilliseconds(Callable<float[]> server, double duration) throws Exception {
        LongStream.Builder times = LongStream.builder();
        long end = System.nanoTime() + (long) (1e9 * duration);
        for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
            server.call();
            times.add(System.nanoTime() - start);
        }
        long[] sorted = times.build().sorted().toArray();
        return sorted[sorted.length / 2] / 1e6;
    }
}
