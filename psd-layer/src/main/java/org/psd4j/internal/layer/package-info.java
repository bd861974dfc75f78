/** The adapter to DL4J: parameter views, workspaces, gradients, updaters, and the two kinds of network. */
package org.psd4j.internal.layer;
