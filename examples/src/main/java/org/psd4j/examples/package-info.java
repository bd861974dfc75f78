/** The quickstart, and the data that it bundles. */
package org.psd4j.examples;
