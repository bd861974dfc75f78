package org.psd4j.benchmark;

import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Times one job whenever a line of standard input asks for it, so that a peer can be timed in between. */
public final class Turns {
    private Turns() {}

    /**
     * Each line gives the least seconds to run for. Each answer is a call's mean milliseconds, by the clock and of CPU.
     */
    public static void main(String[] arguments) throws IOException {
        Supplier<INDArray> work = Jobs.named(arguments[0]).work();
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            long start = System.nanoTime();
            long cpu = system.getProcessCpuTime();
            int calls = 0;
            do {
                work.get().close();
                calls++;
            } while (System.nanoTime() - start < 1e9 * Double.parseDouble(line));
            System.out.println(
                    (System.nanoTime() - start) / 1e6 / calls + " " + (system.getProcessCpuTime() - cpu) / 1e6 / calls);
        }
    }
}
