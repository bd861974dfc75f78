package org.psd4j.zoo.data;

import java.util.Set;

/** The settings of a {@link DataReader} that only some formats can use. */
enum Setting {
    LABELS("labels(...)", "Name its column of classes with `labelColumn(...)`."),
    LABEL_COLUMN("labelColumn(...)", Setting.NO_COLUMNS),
    ID_COLUMNS("idColumns(...)", Setting.NO_COLUMNS),
    IGNORE_COLUMNS("ignoreColumns(...)", Setting.NO_COLUMNS),
    GROUP_COLUMN("groupColumn(...)", Setting.NO_COLUMNS),
    VECTOR_COLUMN("vectorColumn(...)", "Only Parquet and safetensors files have named vectors."),
    HEADER("header(...)", Setting.NO_COLUMNS),
    CHARSET("charset(...)", "It is not text."),
    TIME_FORMAT("timeFormat(...)", "Only a table has a column of times."),
    MISSING("missing(...)", "It has no missing values."),
    MISSING_NUMBERS("missingValues(...)", "It has no missing values."),
    MISSING_TEXTS("missingValues(...)", "It holds no text, so only numbers can mark a missing value."),
    WINDOW("window(...)", Setting.NO_LOG),
    HOP("hop(...)", Setting.NO_LOG),
    SIGNALS("signals(true)", "Signals come from a .npy array, a .ts file or a log."),
    SIZE("size(...)", Setting.NO_IMAGES),
    GREY("grey(true)", Setting.NO_IMAGES),
    SKIP_UNREADABLE("skipUnreadable(true)", "Only images and WAV files can be skipped.");

    /** Those that apply to a file of labels, whatever the format of its samples. */
    static final Set<Setting> OF_LABEL_FILE =
            Set.of(LABEL_COLUMN, ID_COLUMNS, IGNORE_COLUMNS, GROUP_COLUMN, HEADER, CHARSET);

    static final Set<Setting> OF_STREAM = Set.of(
            LABEL_COLUMN,
            ID_COLUMNS,
            IGNORE_COLUMNS,
            GROUP_COLUMN,
            HEADER,
            CHARSET,
            TIME_FORMAT,
            MISSING,
            MISSING_NUMBERS,
            MISSING_TEXTS);

    private static final String NO_COLUMNS =
            "It is not a table, so it has no columns. For an array, give a table of its labels with `labels(...)`.";
    private static final String NO_LOG = "Only a table's file, or a folder of them, can be cut into windows.";
    private static final String NO_IMAGES = "It is not a folder of images, so its size and colour cannot be changed.";

    private final String call;
    private final String reason;

    Setting(String call, String reason) {
        this.call = call;
        this.reason = reason;
    }

    String refusal(Object data, String description) {
        return "%s is %s, so `%s` cannot apply. %s".formatted(data, description, call, reason);
    }
}
