package org.psd4j.zoo.data;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;
import javax.sound.sampled.UnsupportedAudioFileException;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Input;

/**
 * WAV files, each one series, with subfolders for classes. The JDK decodes them as they are needed, to values from −1
 * to 1.
 */
final class WavReader {

    static final Format FORMAT = new Format(
            "sound",
            Set.of(Setting.LABELS, Setting.SIGNALS, Setting.SKIP_UNREADABLE),
            WavReader::opens,
            WavReader::open);

    /** A shorter clip is lengthened with silence to an eighth of a second, which fills a filter of nine frames. */
    private static final int SHORTEST_PER_SECOND = 8;

    private WavReader() {}

    /** What a file's header says. */
    private record Clip(Path file, int rate, int channels, int frames) {

        int steps() {
            return Math.max(frames, rate / SHORTEST_PER_SECOND + 1);
        }
    }

    private static boolean isWav(String name) {
        return name.toLowerCase(Locale.ROOT).matches("(?s).*\\.wave?");
    }

    /** A folder that also holds images is one of images, unless the training data was sound. */
    private static boolean opens(Path path, Options options) throws IOException {
        Input trained = options.trained();
        if (!Files.isDirectory(path)) {
            return isWav(path.toString());
        }
        try (Stream<Path> all = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
            boolean wanted = trained == null
                    ? options.window() == null && all.noneMatch(file -> ImageFolder.isImage(file.toString()))
                    : trained.hasTime() && trained.columns().isEmpty();
            return wanted && !ClassFolder.list(path, WavReader::isWav).files().isEmpty();
        }
    }

    private static Samples open(Path path, Options options) throws IOException {
        ClassFolder folder = ClassFolder.list(path, WavReader::isWav);
        List<Clip> clips = new ArrayList<>();
        for (Path file : folder.files()) {
            try {
                Clip clip = header(file);
                if (options.skipUnreadable()) {
                    decode(clip, clip.channels());
                }
                clips.add(clip);
            } catch (IOException e) {
                if (!options.skipUnreadable()) {
                    throw e;
                }
                options.request().warnings().accept("Skipped. " + e.getMessage());
            }
        }
        if (clips.isEmpty()) {
            throw new IOException("None of the WAV files in " + path + " can be read.");
        }
        Input.Series input = inputOf(clips, options);
        boolean even = clips.stream().allMatch(clip -> clip.steps() == input.steps());
        Storage storage = new Storage(
                (rows, as, gaps) -> read(clips, rows, input.channels()).castTo(as),
                DataType.FLOAT,
                null,
                even ? null : row -> clips.get(row).steps(),
                () -> {});
        Annotations annotations = new ClassFolder(
                        folder.root(), clips.stream().map(Clip::file).toList())
                .annotations()
                .withPlaces((row, value) -> "%s, channel %d, step %d"
                        .formatted(clips.get(row).file(), value / input.steps() + 1, value % input.steps() + 1));
        return new Samples(input, storage, annotations);
    }

    /**
     * All clips must have one rate. Channels are averaged where the clips, or the training data, have only one in
     * common.
     */
    private static Input.Series inputOf(List<Clip> clips, Options options) throws IOException {
        Input trained = options.trained();
        Clip first = clips.get(0);
        boolean rateKnown = trained != null && trained.reading().sampleRate() > 0;
        int rate = trained != null && rateKnown ? trained.reading().sampleRate() : first.rate();
        boolean alike = clips.stream().allMatch(clip -> clip.channels() == first.channels());
        int channels = trained != null ? trained.features() : alike ? first.channels() : 1;
        for (Clip clip : clips) {
            if (clip.rate() != rate) {
                throw new IOException(
                        "%s is sampled at %d Hz, but %s at %d Hz. Resample it, as with: sox IN.wav -r %4$d OUT.wav"
                                .formatted(
                                        clip.file(),
                                        clip.rate(),
                                        rateKnown ? "the training data" : first.file(),
                                        rate));
            }
            if (clip.channels() != channels && channels > 1) {
                throw new IOException("%s has %d channels, but the training data had %d."
                        .formatted(clip.file(), clip.channels(), channels));
            }
        }
        long mixed = clips.stream().filter(clip -> clip.channels() != channels).count();
        if (mixed > 0) {
            options.request()
                    .warnings()
                    .accept("The channels of %d of the %d clips are averaged into one.".formatted(mixed, clips.size()));
        }
        return new Input.Series(
                channels,
                clips.stream().mapToInt(Clip::steps).max().orElseThrow(),
                new Input.Reading(null, null, Input.MissingPolicy.REFUSE, List.of(), null, rate));
    }

    private static Clip header(Path file) throws IOException {
        try (AudioInputStream in = stream(file)) {
            AudioFormat format = in.getFormat();
            long frames = in.getFrameLength();
            if (frames < 1 || frames * format.getFrameSize() > Files.size(file) || format.getSampleRate() < 1) {
                throw new IOException(
                        file + " is empty or truncated, or its header does not give its length. Save it again.");
            }
            Clip clip = new Clip(file, Math.round(format.getSampleRate()), format.getChannels(), (int)
                    Math.min(Integer.MAX_VALUE, frames));
            ArrayFile.check(
                    file.toString(), new long[] {1, clip.channels(), clip.steps()}, NumberType.F4, Long.MAX_VALUE);
            return clip;
        }
    }

    private static AudioInputStream stream(Path file) throws IOException {
        try {
            return AudioSystem.getAudioInputStream(file.toFile());
        } catch (UnsupportedAudioFileException e) {
            throw new IOException(file + " is damaged, or is not a WAV file of integers or floats.", e);
        }
    }

    private static INDArray read(List<Clip> clips, int[] rows, int channels) {
        float[][] series = new float[rows.length][];
        try {
            for (int at = 0; at < rows.length; at++) {
                series[at] = decode(clips.get(rows[at]), channels);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        return Nd4j.createFromArray(series);
    }

    /** Returns the clip channel after channel, with all of them averaged if only one is wanted. */
    private static float[] decode(Clip clip, int channels) throws IOException {
        FloatBuffer values;
        try (AudioInputStream coded = stream(clip.file())) {
            // The JDK takes the two codes of telephones to floats only by way of integers.
            boolean telephone = Set.of(AudioFormat.Encoding.ULAW, AudioFormat.Encoding.ALAW)
                    .contains(coded.getFormat().getEncoding());
            AudioInputStream stored =
                    telephone ? AudioSystem.getAudioInputStream(AudioFormat.Encoding.PCM_SIGNED, coded) : coded;
            float rate = stored.getFormat().getSampleRate();
            AudioFormat floats = new AudioFormat(
                    AudioFormat.Encoding.PCM_FLOAT,
                    rate,
                    Float.SIZE,
                    clip.channels(),
                    clip.channels() * Float.BYTES,
                    rate,
                    true);
            if (!AudioSystem.isConversionSupported(floats, stored.getFormat())) {
                throw new IOException("%s is coded as %s. Save it as integers or floats."
                        .formatted(clip.file(), stored.getFormat().getEncoding()));
            }
            values = ByteBuffer.wrap(
                            AudioSystem.getAudioInputStream(floats, stored).readAllBytes())
                    .asFloatBuffer();
        }
        if (values.limit() != clip.frames() * clip.channels()) {
            throw new IOException(clip.file() + " is truncated: it is shorter than its header says.");
        }
        float[] series = new float[channels * clip.steps()];
        for (int at = 0; at < values.limit(); at++) {
            if (!Float.isFinite(values.get(at))) {
                throw new IOException(
                        "%s holds %s at step %d.".formatted(clip.file(), values.get(at), at / clip.channels() + 1));
            }
            series[at % channels * clip.steps() + at / clip.channels()] += values.get(at) * channels / clip.channels();
        }
        return series;
    }
}
