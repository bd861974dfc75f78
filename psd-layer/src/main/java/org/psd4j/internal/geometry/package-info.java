/** Where a layer's units sit on its input: shapes, masks, training samples, and the dictionary's linear map. */
package org.psd4j.internal.geometry;
