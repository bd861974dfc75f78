import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Encoding;
import org.psd4j.zoo.job.Training;

/** Trains on a table, writes its codes as .npy, reads them back, and then reads an image. It prints how each went. */
final class ZooUser {
    private ZooUser() {}

    public static void main(String[] arguments) throws IOException {
        Random random = new Random(1);
        Path table = Files.write(
                Path.of("table.csv"),
                IntStream.range(0, 200)
                        .mapToObj(row -> random.nextFloat() + "," + random.nextFloat() + "," + random.nextFloat())
                        .toList());
        Samples rows = new DataReader().open(table);
        PsdModel model = new Training().epochs(2).run(rows).model();
        Path codes = Path.of("codes.npy");
        new Encoding(model).write(rows, codes);
        System.out.println("codes: " + new DataReader().open(codes).readAll().size(0));

        Path image = Files.writeString(Path.of("image.pgm"), "P5 1 1 255\nA", StandardCharsets.US_ASCII);
        try {
            System.out.println(
                    "pixel: " + new DataReader().open(image).readAll().sumNumber());
        } catch (IllegalStateException e) {
            System.out.println("refused: " + e.getMessage());
        }
    }
}
