/** A finished model: {@link org.psd4j.model.PsdModel}, its file, and the linear classifier on top of its features. */
package org.psd4j.model;
