/** What the quickstart and the experiments share: reports, plots, controls and statistics. */
package org.psd4j.examples.internal;
