package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command that applies a model to data. */
abstract class ModelCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "MODEL", description = Subcommand.MODEL)
    Path modelFile;

    @Parameters(
            index = "1",
            paramLabel = "DATA",
            description = "Images or WAV files, or an IDX, .npy, safetensors, .ts, CSV, TSV or Parquet file.")
    Path dataFile;

    @Mixin
    ReadingOptions reading;

    final Samples data(PsdModel model) throws IOException {
        return open(reader(model), dataFile);
    }

    final DataReader reader(PsdModel model) {
        DataReader reader = reading.reader(this::say).like(model);
        // However far apart its training windows were, an anomaly model scores every row.
        return model.raisesAlarms() && model.preprocessing().hop().isPresent() && reading.hop == null
                ? reader.hop(1)
                : reader;
    }
}
