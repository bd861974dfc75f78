/** The forward pass of docs/model-format.md, written in ONNX's standard operators. */
package org.psd4j.zoo.internal.onnx;
