package org.psd4j.zoo.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.apache.commons.lang3.StringUtils;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.psd4j.BasePsdLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdLayer;
import org.psd4j.model.Inference;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.Stacks;

class InspectionTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(Encoder.class)
    void theCsvAgreesWithASortOfTheWholeCodes(Encoder encoder) throws IOException {
        PsdModel model = model(
                new int[] {5},
                new PsdLayer.Builder().nOut(6).encoder(encoder).active(2).build());
        INDArray data = Nd4j.randn(DataType.FLOAT, 1500, 5); // more than one batch

        double[] frequencies = Inspection.writeUnits(model, Samples.of(data), folder);

        float[][] codes = model.codes(data, Inference.PREDICTOR).transpose().toFloatMatrix();
        for (int unit = 0; unit < codes.length; unit++) {
            float[] own = codes[unit];
            List<Integer> rising = IntStream.range(0, own.length)
                    .filter(row -> own[row] != 0)
                    .boxed()
                    .sorted(Comparator.comparingDouble(row -> own[row]))
                    .toList();
            assertThat(frequencies[unit]).isEqualTo(rising.size() / 1500.0);
            assertThat(rowsOf(unit)).hasSize(16).allSatisfy(cells -> {
                int rank = Integer.parseInt(cells[4]);
                assertThat(Integer.parseInt(cells[0]) - 1)
                        .isEqualTo(rising.get(rank > 0 ? rising.size() - rank : -rank - 1));
            });
        }
    }

    @Test
    void usersTextStaysTextAndADeadUnitKeepsItsRow() throws IOException {
        MultiLayerNetwork network = Stacks.of(
                1,
                new int[] {2},
                new PsdLayer.Builder().nOut(2).encoder(Encoder.TOP_K).active(1).build());
        network.getLayer(0).getParam("W").assign(Nd4j.create(new float[][] {{1, 0}, {0, 0}}));
        String text = "=1+1</script><!--<img src=x>@REPORT@";
        Samples data = Samples.of(Nd4j.create(new float[][] {{2, 0}})).withLabels(List.of(text));

        Inspection.writeUnits(PsdModel.builder(network, Preprocessing.none(2)).build(), data, folder);

        assertThat(Files.readAllLines(folder.resolve("units.csv")))
                .containsExactly(
                        "row,label,unit,frequency,rank,activation", "1,'" + text + ",0,1.0,1,2.0", ",,1,0.0,,");
        assertThat(pageData().at("/samples/0/label").asText()).isEqualTo(text);
        assertThat(Files.readString(folder.resolve("units.html"))).doesNotContain("<!--", "<img");
    }

    @ParameterizedTest
    @EnumSource(
            value = ConvolutionMode.class,
            names = {"Same", "Truncate"})
    void aPatchIsExactlyThePixelsThatMoveItsCode(ConvolutionMode mode) throws IOException {
        int[] shape = {1, 19, 22};
        ConvPsdLayer first = new ConvPsdLayer.Builder(4, 3)
                .nOut(2)
                .stride(1, 2)
                .convolutionMode(mode)
                .pooling(Pooling.average(3).stride(2))
                .build();
        ConvPsdLayer second = new ConvPsdLayer.Builder(2)
                .nOut(3)
                .padding(1)
                .pooling(Pooling.max(2))
                .build();
        PsdModel model = model(shape, first, second);
        ReceptiveField field = ReceptiveField.of(shape, List.of(first, second)).orElseThrow();
        // Image i has the one pixel i lit, and a blank image has a code of zero.
        INDArray images = Nd4j.eye(19 * 22).castTo(DataType.FLOAT).reshape(-1, 1, 19, 22);
        INDArray maps = model.codes(images, Inference.PREDICTOR);
        assertThat(maps.shape()).endsWith(field.down().count(), field.across().count());
        float[][] moved = maps.norm1(1).reshape(19 * 22, -1).toFloatMatrix();
        int inner = field.across().count() + 1;
        for (int position : new int[] {inner, inner + 1, inner + field.across().count()}) {
            for (int pixel = 0; pixel < moved.length; pixel++) {
                assertThat(field.at(position).contains(pixel % 22, pixel / 22)).isEqualTo(moved[pixel][position] > 0);
            }
        }
    }

    @Test
    void aConvolutionalUnitShowsEachImagesBestPatchOnce() throws IOException {
        MultiLayerNetwork network = Stacks.of(
                1,
                new int[] {1, 5, 6},
                new ConvPsdLayer.Builder(2).nOut(1).encoder(Encoder.SHRINKAGE).build());
        network.getLayer(0).getParam("W").assign(1);
        INDArray image = Nd4j.zeros(DataType.FLOAT, 1, 1, 5, 6);
        image.putScalar(0, 0, 1, 3, 10).putScalar(0, 0, 2, 4, 2);

        Inspection.writeUnits(
                PsdModel.builder(network, Preprocessing.none(1, 5, 6)).build(), Samples.of(image), folder);

        assertThat(rowsOf(0))
                .singleElement()
                .satisfies(cells -> assertThat(cells).endsWith("1", "3", "2", "2"));
        String uri = pageData().at("/samples/0/pictures/8").asText();
        BufferedImage patch = ImageIO.read(
                new ByteArrayInputStream(Base64.getDecoder().decode(StringUtils.substringAfter(uri, ","))));
        assertThat(patch.getRaster().getPixels(0, 0, 2, 2, new int[4])).containsExactly(255, 0, 0, 51);
    }

    @Test
    void aGraphGivesThePatchesThatItsListDoes() throws IOException {
        int[] shape = {1, 9, 9};
        MultiLayerNetwork list = Stacks.of(
                1,
                shape,
                new ConvPsdLayer.Builder(3).nOut(2).build(),
                new ConvPsdLayer.Builder(2).nOut(2).build());
        Samples images = Samples.of(Nd4j.randn(DataType.FLOAT, 3, 1, 9, 9));
        List<String> tables = new ArrayList<>();
        for (Model network : List.of(list, list.toComputationGraph())) {
            Inspection.writeUnits(
                    PsdModel.builder(network, Preprocessing.none(shape)).build(), images, folder);
            tables.add(Files.readString(folder.resolve("units.csv")));
        }
        assertThat(tables.get(1)).isEqualTo(tables.get(0)).endsWith(",4,4\n");
    }

    private List<String[]> rowsOf(int unit) throws IOException {
        return Files.readAllLines(folder.resolve("units.csv")).stream()
                .map(line -> line.split(",", -1))
                .filter(cells -> cells[2].equals(Integer.toString(unit)))
                .toList();
    }

    private JsonNode pageData() throws IOException {
        String page = Files.readString(folder.resolve("units.html"));
        return new ObjectMapper().readTree(StringUtils.substringBetween(page, "application/json\">", "</script>"));
    }

    private static PsdModel model(int[] shape, BasePsdLayer... layers) {
        return PsdModel.builder(Stacks.of(1, shape, layers), Preprocessing.none(shape))
                .build();
    }
}
