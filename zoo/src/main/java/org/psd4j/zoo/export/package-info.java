/** Other tools' formats for a finished model. */
package org.psd4j.zoo.export;
