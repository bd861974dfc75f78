package org.psd4j.examples;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PsdCoder;
import org.psd4j.PsdKernels;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.examples.internal.Networks;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.solver.SparseSolver;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.ImagePipeline;

/** The library's main job on bundled data: learn features without labels, put a classifier on them, save and reload. */
public final class Quickstart {
    private static final int[] IMAGE = {1, 28, 28};

    private Quickstart() {}

    /**
     * Runs the job, and writes a picture of the filters and the model to the folder {@code out}.
     *
     * @return the timings, and the accuracy beside its controls
     * @throws IOException if a file cannot be written
     */
    public static Report run(Path out, Consumer<String> progress) throws IOException {
        Context context = new Context(out, 1, false, progress);
        Path modelFile = out.resolve("fashion-mnist.zip");
        AtomicFile.requireWritable(modelFile);
        Report report = new Report().value("kernels", PsdKernels.name());
        FewLabels.run(context, report);
        learnFromPhotographs(context, report);
        classifyClothes(context, modelFile, report);
        return report;
    }

    private static void learnFromPhotographs(Context context, Report report) throws IOException {
        context.say("Learning 64 filters of 9x9 from five photographs");
        List<INDArray> photographs =
                BundledData.photographs(ImagePipeline.grey().normalizeLocally(9));
        MultiLayerNetwork network = context.network(
                new int[] {1, 128, 128},
                new ConvPsdLayer.Builder(9, 9)
                        .name("edges")
                        .nOut(64)
                        .encoder(Encoder.SHRINKAGE)
                        .density(0.12)
                        .removePatchMean(true)
                        .build());
        List<DataSet> batches =
                photographs.stream().map(image -> new DataSet(image, null)).toList();
        context.pretrainer(4).build().pretrain(network, new ExistingDataSetIterator(batches));
        PsdCoder coder = PsdCoder.of(network, 0);
        Path picture = context.drawAtoms(coder, "filters.png");

        context.say("Timing the predictor against exact coding");
        INDArray image = photographs
                .get(0)
                .get(
                        NDArrayIndex.all(),
                        NDArrayIndex.all(),
                        NDArrayIndex.interval(100, 236),
                        NDArrayIndex.interval(150, 286))
                .dup();
        SparseSolver featureSign = SparseSolver.featureSign();
        double predictor = Measures.seconds(() -> coder.predictCodes(image));
        double fista = Measures.seconds(() -> coder.exactCodes(image));
        double search = Measures.seconds(() -> coder.exactCodes(image, featureSign));
        report.text("Filters learnt from photographs: %s", picture)
                .value("speedup", search / predictor)
                .table("Coding 16,384 patches (" + PsdKernels.name() + " kernels)", "ms", "Times the predictor's")
                .row("Predictor", 1e3 * predictor, 1)
                .row("Exact, by FISTA", 1e3 * fista, Math.round(fista / predictor))
                .row("Exact, by feature-sign search", 1e3 * search, Math.round(search / predictor));
    }

    private static void classifyClothes(Context context, Path modelFile, Report report) throws IOException {
        Split data = new Split(BundledData.fashionTrain(), BundledData.fashionTest());
        context.say(
                "Pretraining on %d Fashion-MNIST images, without their labels",
                data.train().size());
        MultiLayerNetwork features = context.network(
                IMAGE,
                new ConvPsdLayer.Builder(5, 5)
                        .name("clothes")
                        .nOut(64)
                        .density(0.3)
                        .padding(2)
                        .rectifier(Rectifier.SPLIT)
                        .pooling(Pooling.average(7).stride(4))
                        .build(),
                new PowerNormalizationLayer());
        context.pretrain(features, data.train(), 2);

        context.say("Fitting an output layer, then saving, reloading and evaluating the model");
        LinearClassifier classifier = LinearClassifier.logistic();
        // A fit cannot keep all the cores busy, so the slow control runs beside it.
        MultiLayerNetwork control = RandomFilters.of(features, context.seed());
        CompletableFuture<Accuracy> ofControl =
                CompletableFuture.supplyAsync(() -> data.accuracy(classifier, control::output));
        MultiLayerNetwork network =
                data.fit(classifier, features::output).appendTo(features, Networks.inputType(IMAGE));
        PsdModel.builder(network, Preprocessing.none(IMAGE))
                .classNames(data.train().classNames())
                .provenance("data", "Fashion-MNIST, first 6,000 training images")
                .build()
                .save(modelFile);
        double accuracy = Accuracy.of(data.test(), PsdModel.load(modelFile)).overall();

        context.say("Fitting the controls: random filters, and raw pixels");
        double raw = data.accuracy(classifier, UnaryOperator.identity()).overall();
        double random = ofControl.join().overall();
        report.value("accuracy", accuracy).value("rawPixelAccuracy", raw).value("randomFilterAccuracy", random);
        report.table("Clothes, with 6,000 labels", "Accuracy on 2,000 test images, %")
                .row("PSD features", accuracy)
                .row("The same network with random filters", random)
                .row("Raw pixels", raw);
        report.text(
                "One standard error is about %.1f points, so a smaller gap shows nothing. Model: %s",
                Math.sqrt(accuracy * (100 - accuracy) / data.test().size()), modelFile);
    }
}
