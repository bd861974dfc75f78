package org.psd4j.spark;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function0;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.spark.internal.Kryo;
import org.psd4j.zoo.data.ImageFolder;
import org.psd4j.zoo.data.ImagePipeline;
import scala.Tuple2;

/** Reads image files from any Hadoop file system. */
public final class SparkImages {
    private SparkImages() {}

    /**
     * Returns the images under a folder, as {@link ImageFolder} chooses them, keyed by their paths. The driver lists
     * the names. An unreadable image fails its task with its name.
     *
     * @param pipeline called on the executors, as in {@code () -> ImagePipeline.grey().resize(143, 143)}
     * @return each path with its image, as [1, channels, height, width]
     * @throws IOException if the folder cannot be listed, or holds no images
     */
    public static JavaPairRDD<String, INDArray> read(
            JavaSparkContext spark, String folder, Function0<ImagePipeline> pipeline) throws IOException {
        Kryo.warn(spark.sc());
        Broadcast<SerializableConfiguration> hadoop =
                spark.broadcast(new SerializableConfiguration(spark.hadoopConfiguration()));
        return spark.parallelize(list(new Path(folder), spark.hadoopConfiguration()))
                .mapToPair(name -> {
                    Path file = new Path(name);
                    try (InputStream in =
                            file.getFileSystem(hadoop.value().value()).open(file)) {
                        return new Tuple2<>(name, pipeline.call().read(in.readAllBytes()));
                    } catch (IOException e) {
                        throw new IOException(name + ": " + e.getMessage(), e);
                    }
                });
    }

    /** Spark's {@code binaryFiles} would drop, in silence, names like _DSC0001.JPG that cameras give. */
    private static List<String> list(Path folder, Configuration hadoop) throws IOException {
        FileSystem system = folder.getFileSystem(hadoop);
        int prefix = system.makeQualified(folder).toString().length();
        List<String> images = new ArrayList<>();
        for (RemoteIterator<LocatedFileStatus> files = system.listFiles(folder, true); files.hasNext(); ) {
            String name = files.next().getPath().toString();
            if (ImageFolder.includes(name.substring(prefix))) {
                images.add(name);
            }
        }
        if (images.isEmpty()) {
            throw new IOException(folder + " is not a folder with images in it.");
        }
        Collections.sort(images);
        return images;
    }
}
