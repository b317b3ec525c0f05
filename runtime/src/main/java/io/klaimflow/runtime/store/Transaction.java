package io.klaimflow.runtime.store;

/** A store's tables, for the length of one call of {@link Store#write} or {@link Store#read}, on one thread. */
public interface Transaction {
    Spaces spaces();

    Ledger ledger();

    ReadyQueue ready();

    Waiters waiters();

    DeadLetters dead();

    Catalog catalog();
}
