/** The parts that the public solvers share with pretraining and the classifier. */
package org.psd4j.solver.internal;
