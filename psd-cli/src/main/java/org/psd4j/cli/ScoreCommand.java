package org.psd4j.cli;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.job.Report;
import org.psd4j.zoo.job.Scoring;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "score",
        description = "Say how unusual each sample is: with an alarm and the column to blame from an anomaly model,"
                + " and with the place of the worst patch from an image model."
                + " If DATA is -, each row of standard input is answered as it arrives.")
final class ScoreCommand extends CsvCommand {
    @Mixin
    AlarmOptions alarms;

    @Option(
            names = "--plot",
            paramLabel = "FILE",
            description = "Draw the score, its threshold and the incidents, as PNG.")
    @Nullable
    Path plot;

    @Option(
            names = "--maps",
            paramLabel = "DIR",
            description = "For each image, draw its unusual places as a heat map.")
    @Nullable
    Path maps;

    @Option(
            names = "--incidents",
            paramLabel = "FILE",
            description = "List each run of nearby alarms as CSV, with its start, end, peak and blamed columns.")
    @Nullable
    Path incidents;

    @Override
    void checkOutputs() throws IOException {
        Path calibration = Objects.requireNonNullElse(alarms.calibration, dataFile);
        List<Path> outputs =
                Stream.of(file, plot, incidents).filter(Objects::nonNull).toList();
        Set<Path> places = new HashSet<>();
        for (Path output : outputs) {
            requireOutput(output, modelFile, dataFile, calibration);
            Path folder = Objects.requireNonNull(output.toAbsolutePath().getParent());
            Path place = Files.exists(output)
                    ? output.toRealPath()
                    : Files.exists(folder)
                            ? folder.toRealPath().resolve(output.getFileName())
                            : output.toAbsolutePath().normalize();
            if (!places.add(place)) {
                throw wrongCall("--out, --plot and --incidents each need a file of its own, but two name " + output);
            }
        }
        if (plot != null && !plot.toString().toLowerCase(Locale.ROOT).endsWith(".png")) {
            throw wrongCall("--plot needs a file of its own that ends in .png, but got " + plot);
        }
        if (Stream.of(isStream() ? file : null, incidents)
                .anyMatch(output -> String.valueOf(output).matches("(?is).*\\.(parquet|pq)"))) {
            throw wrongCall("Incidents, and the scores of a stream, are written as they arise, which Parquet cannot be."
                    + " Use .csv");
        }
        if (maps != null) {
            requireApartFromImages(maps, dataFile);
            requireApartFromImages(maps, calibration);
        }
    }

    /** A map among the images could replace one, and would be read as one the next time. */
    private void requireApartFromImages(Path folder, Path data) throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw wrongCall("--maps needs a folder, but " + folder + " is a file");
        }
        for (Path above = folder.toAbsolutePath().normalize(); above != null; above = above.getParent()) {
            if (Files.exists(above) && Files.exists(data) && Files.isSameFile(above, data)) {
                throw wrongCall("--maps needs a folder outside " + data);
            }
        }
    }

    @Override
    Report write(PsdModel model, Writer csv) throws IOException {
        Scoring scoring = alarms.scoring(model, this);
        checkFlags(() -> {
            Optional.ofNullable(maps).ifPresent(scoring::maps);
            Optional.ofNullable(plot).ifPresent(scoring::plot);
            scoring.check();
        });
        return incidents == null
                ? score(scoring, model, csv)
                : writeTo(incidents, list -> {
                            checkFlags(() -> scoring.incidents(list));
                            return score(scoring, model, csv);
                        })
                        .value("incidentsFile", incidents.toString());
    }

    private Report score(Scoring scoring, PsdModel model, Writer standard) throws IOException {
        if (!isStream()) {
            return file == null ? scoring.write(data(model), standard) : scoring.write(data(model), file);
        }
        Rows rows = csv -> scoring.write(reader(model).stream(System.in), csv);
        return file == null ? rows.writeTo(standard) : writeTo(file, rows);
    }

    @Override
    boolean isStream() {
        return dataFile.toString().equals("-");
    }
}
