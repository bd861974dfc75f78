package org.psd4j.zoo.data;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** NumPy's {@code .npy} format, versions 1 to 3. ND4J's reader loads the whole array, and knows few of its types. */
final class NpyReader {
    static final Format FORMAT = new Format(
            "an array",
            Set.of(Setting.LABELS, Setting.MISSING, Setting.MISSING_NUMBERS, Setting.SIGNALS),
            (path, options) -> DataReader.extension(path).equals("npy"),
            (path, options) -> open(path).samples(options));

    private static final Pattern TYPE = Pattern.compile("'descr':\\s*'([<>|=]?)(\\w+)");
    private static final Pattern SHAPE = Pattern.compile("'shape':\\s*\\(([^)]*)\\)");
    private static final Pattern COLUMN_ORDER = Pattern.compile("'fortran_order':\\s*True");
    private static final int LONGEST_HEADER = 1 << 16;
    private static final int BLOCK_BYTES = 1 << 24;

    private NpyReader() {}

    private static ArrayFile open(Path file) throws IOException {
        String source = file.toString();
        ByteBuffer head;
        try (InputStream in = Files.newInputStream(file)) {
            head = ByteBuffer.wrap(in.readNBytes(LONGEST_HEADER)).order(ByteOrder.LITTLE_ENDIAN);
        }
        String text = new String(head.array(), StandardCharsets.ISO_8859_1);
        if (text.length() < 12 || !text.startsWith("\u0093NUMPY")) {
            throw new IOException(source + " is not a .npy file.");
        }
        long start = head.get(6) == 1
                ? 10L + Short.toUnsignedInt(head.getShort(8))
                : 12 + Integer.toUnsignedLong(head.getInt(8));
        String header = text.substring(0, (int) Math.min(start, text.length()));
        Matcher shape = SHAPE.matcher(header);
        if (!shape.find()) {
            throw new IOException(source + " is truncated or damaged: its header has no shape.");
        }
        Matcher descr = TYPE.matcher(header);
        String code = descr.find() ? descr.group(2) : "records";
        NumberType type = Arrays.stream(NumberType.values())
                .filter(known -> known.name().toLowerCase(Locale.ROOT).equals(code))
                .findFirst()
                .orElseThrow(() -> new IOException(
                        "%s holds values of type %s. Save integers or floats.".formatted(source, code)));
        long[] dimensions = Pattern.compile("\\d+")
                .matcher(shape.group(1))
                .results()
                .mapToLong(size -> (long) Double.parseDouble(size.group()))
                .toArray();
        ArrayFile.check(source, dimensions, type, Files.size(file) - start);
        ByteOrder order = descr.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        ArrayFile array = new ArrayFile(source, SharedFile.open(file), start, type, order, dimensions);
        return COLUMN_ORDER.matcher(header).find() ? inRowOrder(array) : array;
    }

    /** A sample of a Fortran array is strewn over the whole file, so the array is copied once, a block at a time. */
    private static ArrayFile inRowOrder(ArrayFile columns) throws IOException {
        long[] dimensions = columns.dimensions();
        int width = columns.width();
        int bytes = columns.type().bytes();
        int blockRows = Math.max(1, BLOCK_BYTES / bytes / width);
        try (SharedFile ignored = columns.file()) {
            SharedFile copy = SharedFile.temporary(out -> {
                for (long first = 0; first < dimensions[0]; first += blockRows) {
                    int rows = (int) Math.min(blockRows, dimensions[0] - first);
                    byte[] block = new byte[rows * width * bytes];
                    ByteBuffer run = ByteBuffer.allocate(rows * bytes);
                    for (int column = 0; column < width; column++) {
                        columns.read(run, fortranIndex(column, dimensions) * dimensions[0] + first);
                        for (int row = 0; row < rows; row++) {
                            run.get(block, (row * width + column) * bytes, bytes);
                        }
                    }
                    out.write(block);
                }
            });
            return new ArrayFile(columns.source(), copy, 0, columns.type(), columns.order(), dimensions);
        }
    }

    /** Converts a value's index within a sample from C order (last axis fastest) to Fortran order. */
    private static long fortranIndex(long index, long[] dimensions) {
        long place = 0;
        long rest = index;
        for (int axis = dimensions.length - 1; axis > 0; axis--) {
            place = place * dimensions[axis] + rest % dimensions[axis];
            rest /= dimensions[axis];
        }
        return place;
    }
}
