package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.psd4j.zoo.data.internal.Safetensors;

/** One tensor of a safetensors file, read in place as an array is. */
final class SafetensorsReader {

    static final Format FORMAT = new Format(
            "an array",
            Set.of(Setting.VECTOR_COLUMN, Setting.LABELS, Setting.MISSING, Setting.MISSING_NUMBERS, Setting.SIGNALS),
            (path, options) -> DataReader.extension(path).equals("safetensors"),
            SafetensorsReader::samples);

    private SafetensorsReader() {}

    private static Samples samples(Path file, Options options) throws IOException {
        Safetensors tensors = new Safetensors(file);
        List<String> names = tensors.names().stream()
                .filter(name -> tensors.tensor(name).shape().size() > 1)
                .toList();
        Safetensors.Tensor tensor = tensors.tensor(names.get(options.vectorAmong(names, file)));
        NumberType type = Arrays.stream(NumberType.values())
                .filter(known -> known.safetensorsName().equals(tensor.type()))
                .findFirst()
                .orElseThrow(
                        () -> new IOException("%s holds values of type %s. Save integers or floats of 16 bits or more."
                                .formatted(file, tensor.type())));
        long[] dimensions = tensor.shape().stream().mapToLong(Long::longValue).toArray();
        ArrayFile.check(file.toString(), dimensions, type, tensor.bytes());
        return new ArrayFile(
                        file.toString(),
                        SharedFile.open(file),
                        tensor.start(),
                        type,
                        ByteOrder.LITTLE_ENDIAN,
                        dimensions)
                .samples(options);
    }
}
