/** Writing files safely, and the JSON inside them. */
package org.psd4j.internal.io;
