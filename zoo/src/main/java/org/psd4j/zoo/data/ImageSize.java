package org.psd4j.zoo.data;

/** An image's height and width in pixels. */
record ImageSize(int height, int width) {}
