package org.psd4j.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Writes the arrays and result of each named job as .npy files, in a folder of its name. */
public final class Export {
    private Export() {}

    /** Takes a folder, then the names of jobs. */
    public static void main(String[] arguments) throws IOException {
        for (String name : List.of(arguments).subList(1, arguments.length)) {
            Job job = Jobs.named(name);
            Path folder = Files.createDirectories(Path.of(arguments[0], name.replace(':', '-')));
            Map<String, INDArray> arrays = new HashMap<>(job.arrays());
            arrays.put("result", job.work().get());
            for (Map.Entry<String, INDArray> array : arrays.entrySet()) {
                Nd4j.writeAsNumpy(
                        array.getValue().dup('c'),
                        folder.resolve(array.getKey() + ".npy").toFile());
            }
        }
    }
}
