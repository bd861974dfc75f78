package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.List;
import org.psd4j.ConvPsdLayer;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.model.LinearClassifier;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.data.ImagePipeline;

/** Section 3.2: one stage and a linear SVM on Caltech-101. */
public final class CaltechOneStage {
    /** The central 136×136 pixels have the paper's 128×128 positions. */
    static final ImagePipeline PIPELINE = ImagePipeline.paper().padTo(136, 136);

    static final double LAMBDA = 1;
    static final int EPOCHS = 3;

    private CaltechOneStage() {}

    /** Filters of 9×9, absolute values, and averages down to 30×30. */
    static ConvPsdLayer.Builder stage(int filters) {
        return new ConvPsdLayer.Builder(9, 9)
                .nOut(filters)
                .rectifier(Rectifier.ABS)
                .pooling(Pooling.average(12).stride(4));
    }

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Caltech caltech = new Caltech(context, data, PIPELINE);
        Caltech.Comparison result = caltech.compare(
                LinearClassifier.svm(),
                caltech.splits(),
                split -> caltech.pretrained(
                        split, List.of(stage(64).lambda(LAMBDA).build()), EPOCHS));
        result.report(report);
        report.table("One stage, " + caltech.splits() + " splits", "Paper, %", "psd4j, %")
                .row("PSD filters", 53, Caltech.spread(result.learned()))
                .row("Random filters", "", Caltech.spread(result.random()));
    }
}
