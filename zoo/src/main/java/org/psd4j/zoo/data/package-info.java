/** Users' files as samples: folders of images, IDX and {@code .npy} arrays, and tables. All are read in batches. */
package org.psd4j.zoo.data;
