package org.psd4j.spark.internal;

import java.util.Arrays;
import org.apache.spark.api.java.JavaRDD;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.guava.hash.Hasher;
import org.nd4j.shade.guava.hash.Hashing;
import org.psd4j.internal.pretrain.Batches;

/** How many inputs the data has, and a checksum of them that does not depend on their order or partitions. */
record Census(long inputs, long checksum) {

    static Census of(JavaRDD<INDArray[]> features) {
        long[] sums = features.map(batch -> new long[] {batch[0].size(0), hash(batch)})
                .fold(new long[2], (a, b) -> new long[] {a[0] + b[0], a[1] + b[1]});
        if (sums[0] == 0) {
            throw new IllegalArgumentException("There is nothing to pretrain on: the RDD is empty.");
        }
        return new Census(sums[0], sums[1]);
    }

    /** Names a batch by its values alone. */
    static long hash(INDArray[] batch) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        Arrays.stream(batch).forEach(array -> Batches.withBytes(array, hasher::putBytes));
        return hasher.hash().asLong();
    }
}
