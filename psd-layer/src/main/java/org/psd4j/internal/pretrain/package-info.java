/** A pretraining run: passes over the data, the pace of learning, early stopping and checkpoints. */
package org.psd4j.internal.pretrain;
