package io.klaimflow.lang.code;

/**
 * The steps of a {@code catch}, or of a {@code for} over matches, which an instance must not leave unnoticed. The body of an
 * {@link Op.Join} in it is no part of it, since other instances run that.
 *
 * @param owner the index of the step that begins the {@code try} or the loop
 */
public record Region(int owner, int first, int last) {
    public boolean contains(int index) {
        return index >= first && index <= last;
    }
}
