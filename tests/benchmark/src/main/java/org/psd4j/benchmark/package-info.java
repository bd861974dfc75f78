/** The Java side of the benchmark. compare.py runs it beside the peers. */
package org.psd4j.benchmark;
