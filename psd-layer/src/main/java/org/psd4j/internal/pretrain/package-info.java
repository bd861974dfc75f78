/** A pretraining run: its data, in this JVM or on a cluster, its schedule, early stopping and checkpoints. */
package org.psd4j.internal.pretrain;
