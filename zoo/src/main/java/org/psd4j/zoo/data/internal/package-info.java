/** Binary formats that both the readers and the writers use. */
package org.psd4j.zoo.data.internal;
