package io.klaimflow.lang.code;

/** Where an action acts. */
public sealed interface Place {
    /** As the program spells it. */
    String name();

    /** A declared locality. */
    record Named(String name) implements Place {}

    /**
     * A variable, or {@code self}. The slot of {@code self} holds null outside any {@code eval}.
     *
     * @param onlyFresh whether nothing but {@code newloc} ever binds the variable
     */
    record Variable(String name, int slot, boolean onlyFresh) implements Place {}
}
