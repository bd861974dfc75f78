package org.psd4j.zoo.data.internal;

import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Parquet's own codecs are Hadoop's, so these take their place. Pages are always written with Snappy. */
final class ParquetCodecs implements CompressionCodecFactory {

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName name) {
        return new Codec(CompressionCodecName.SNAPPY);
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
        return new Codec(name);
    }

    @Override
    public void release() {}

    private record Codec(CompressionCodecName getCodecName) implements BytesInputCompressor, BytesInputDecompressor {

        @Override
        public BytesInput compress(BytesInput page) throws IOException {
            byte[] plain = page.toInputStream().readAllBytes();
            SnappyCompressor snappy = new SnappyCompressor();
            byte[] packed = new byte[snappy.maxCompressedLength(plain.length)];
            return BytesInput.from(packed, 0, snappy.compress(plain, 0, plain.length, packed, 0, packed.length));
        }

        @Override
        public BytesInput decompress(BytesInput page, int size) throws IOException {
            byte[] packed = page.toInputStream().readAllBytes();
            return BytesInput.from(
                    switch (getCodecName) {
                        case UNCOMPRESSED -> packed;
                        case GZIP -> new GZIPInputStream(new ByteArrayInputStream(packed)).readNBytes(size);
                        case SNAPPY -> unpack(new SnappyDecompressor(), packed, size);
                        case ZSTD -> unpack(new ZstdDecompressor(), packed, size);
                        case LZ4_RAW -> unpack(new Lz4Decompressor(), packed, size);
                        default ->
                            throw new IOException(
                                    "its codec is " + getCodecName + ". Save it with snappy, zstd or gzip");
                    });
        }

        @Override
        public void decompress(ByteBuffer page, int packedSize, ByteBuffer out, int size) throws IOException {
            out.put(decompress(BytesInput.from(page.slice(page.position(), packedSize)), size)
                    .toInputStream()
                    .readAllBytes());
        }

        @Override
        public void release() {}

        private static byte[] unpack(Decompressor codec, byte[] packed, int size) {
            byte[] plain = new byte[size];
            codec.decompress(packed, 0, packed.length, plain, 0, size);
            return plain;
        }
    }
}
