/** The {@code psd} command: arguments in, library calls, text out. Its flags are public; its classes are not. */
package org.psd4j.cli;
