/** Ready-made architectures and pretrained weights. */
package org.psd4j.zoo;
