import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.psd4j.PsdKernels;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/** Prints the process's CPU seconds for the features of one series, and their number, for signals.py. */
public final class SignalFeatures {
    private SignalFeatures() {}

    public static void main(String[] arguments) throws IOException {
        PsdKernels.setThreads(1);
        try (Samples file = new DataReader().signals(true).open(Path.of(arguments[0]))) {
            Samples signals = Samples.of(file.readAll());
            PsdModel model = new Training().run(signals).model();
            long width = signals.collect(model::features).size(1);
            double best = Double.POSITIVE_INFINITY;
            for (int pass = 0; pass < Integer.parseInt(arguments[1]); pass++) {
                Duration start = cpu();
                signals.collect(model::features).close();
                best = Math.min(best, cpu().minus(start).toNanos() / 1e9);
            }
            System.out.println(best / signals.size() + " " + width);
        }
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
