package org.psd4j.zoo.job;

import org.psd4j.model.Watch;

/**
 * What became of one sample's score.
 *
 * @param incident the number of the incident that its alarm belongs to, or 0 if it raises none
 */
record Outcome(Watch.Verdict verdict, int incident) {

    boolean alarm() {
        return verdict.alarm();
    }
}
