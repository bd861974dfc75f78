/** The reference kernels. They use ND4J's operations only, so they serve every data type and backend. */
package org.psd4j.internal.kernel.nd4j;
