package io.klaimflow.simulation;

/**
 * The probability of each kind of fault.
 *
 * @param crash of the process, just before a commit and just after it
 * @param outage at those same points; after a commit, that is a lost reply
 * @param freeze of a thread before a transaction, while everything else goes on
 * @param misdelivery of a batch: it is lost, repeated, late or overtaken
 * @param setback of a call: the request or the reply is lost
 */
record FaultRates(double crash, double outage, double freeze, double misdelivery, double setback) {
    static final FaultRates NONE = new FaultRates(0, 0, 0, 0, 0);
}
