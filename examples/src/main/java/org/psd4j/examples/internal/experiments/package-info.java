/** The experiments of {@code psd reproduce}. Each loads, trains, measures and reports, through the public layers. */
package org.psd4j.examples.internal.experiments;
