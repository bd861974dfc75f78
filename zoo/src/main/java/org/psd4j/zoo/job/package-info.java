/** Whole jobs on a user's data. Each command of {@code psd} is a call to one of these. */
package org.psd4j.zoo.job;
