package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.apache.commons.lang3.function.FailableBiFunction;
import org.apache.commons.lang3.function.FailableBiPredicate;

/**
 * One kind of data that a {@link DataReader} opens.
 *
 * @param description completes "DATA is ..." in messages
 * @param settings those that apply to this format; any other is refused
 * @param opens tells whether a path has this format
 */
record Format(
        String description,
        Set<Setting> settings,
        FailableBiPredicate<Path, Options, IOException> opens,
        FailableBiFunction<Path, Options, Samples, IOException> reader) {}
