package org.psd4j.zoo.export;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.nd4j.shade.jackson.core.JsonProcessingException;
import org.nd4j.shade.jackson.core.json.JsonReadFeature;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.nd4j.shade.jackson.databind.json.JsonMapper;

/**
 * What a top-k autoencoder's cfg.json says about its computation. A key that is absent has the default of the library
 * that wrote the file.
 *
 * @param centresInput whether b_dec is subtracted from the input
 * @param rescales whether each response is multiplied, and each atom divided, by that atom's length
 * @param signed whether the responses of the largest magnitude are kept, with no ReLU
 */
record SaeConfiguration(int inputs, int units, int active, boolean centresInput, boolean rescales, boolean signed) {
    /** Python writes NaN and Infinity, which a setting of the training run may hold. */
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    static SaeConfiguration ofSaeLens(Path file) throws IOException {
        Keys keys = Keys.read(file);
        // Before version 6, top-k was an activation function, which the standard architecture could have too.
        String activation = keys.has("activation_fn_str") ? "activation_fn_str" : "activation_fn";
        if (!keys.has("architecture") || keys.is("architecture", "standard")) {
            keys.require(keys.has(activation) ? activation : "architecture", "topk");
        } else {
            keys.require("architecture", "topk");
        }
        keys.requireOff("normalize_activations");
        int units = keys.count("d_sae", Integer.MAX_VALUE);
        return new SaeConfiguration(
                keys.count("d_in", Integer.MAX_VALUE),
                units,
                keys.count(keys.has("activation_fn_kwargs/k") ? "activation_fn_kwargs/k" : "k", units),
                keys.flag("apply_b_dec_to_input", true),
                keys.flag("rescale_acts_by_decoder_norm", false),
                false);
    }

    static SaeConfiguration ofSparsify(Path file) throws IOException {
        Keys keys = Keys.read(file);
        if (keys.has("activation")) {
            keys.require("activation", "topk");
        }
        for (String variant : List.of("transcode", "skip_connection", "embed_skip", "gram_lookup")) {
            keys.requireOff(variant);
        }
        int inputs = keys.count("d_in", Integer.MAX_VALUE);
        int units = keys.has("num_latents") && !keys.is("num_latents", "0")
                ? keys.count("num_latents", Integer.MAX_VALUE)
                : inputs * keys.count("expansion_factor", Integer.MAX_VALUE / inputs);
        return new SaeConfiguration(inputs, units, keys.count("k", units), true, false, keys.flag("signed", false));
    }

    /** Gives a file's keys, and refuses a wrong one by its name and value. A slash leads into a nested object. */
    private record Keys(Path file, JsonNode root) {
        static Keys read(Path file) throws IOException {
            try {
                return new Keys(file, JSON.readTree(Files.readAllBytes(file)));
            } catch (JsonProcessingException e) {
                String cause = e.getOriginalMessage().lines().findFirst().orElse("");
                throw new IOException(file + " is not JSON: " + cause, e);
            }
        }

        boolean has(String key) {
            return !get(key).isMissingNode() && !get(key).isNull();
        }

        boolean is(String key, String value) {
            return get(key).asText().equals(value);
        }

        void require(String key, String value) throws IOException {
            check(key, is(key, value), '"' + value + '"');
        }

        void requireOff(String key) throws IOException {
            check(key, !has(key) || is(key, "none") || is(key, "false"), "\"none\" or false");
        }

        boolean flag(String key, boolean absent) throws IOException {
            check(key, !has(key) || get(key).isBoolean(), "true or false");
            return get(key).asBoolean(absent);
        }

        int count(String key, int most) throws IOException {
            int count = get(key).asInt();
            check(
                    key,
                    get(key).isNumber() && get(key).asDouble() == count && count >= 1 && count <= most,
                    "a whole number from 1" + (most == Integer.MAX_VALUE ? "" : " to " + most));
            return count;
        }

        private JsonNode get(String key) {
            return root.at("/" + key);
        }

        private void check(String key, boolean valid, String wanted) throws IOException {
            if (!valid) {
                throw new IOException("%s has %s, but psd4j needs it to be %s."
                        .formatted(file, has(key) ? key + " " + get(key) : "no " + key, wanted));
            }
        }
    }
}
