/** Plain values that configure a layer. */
package org.psd4j.options;
