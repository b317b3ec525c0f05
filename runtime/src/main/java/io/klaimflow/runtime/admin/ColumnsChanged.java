package io.klaimflow.runtime.admin;

/** Another load has changed a space's columns since a file was matched with them, so the file must be matched again. */
public final class ColumnsChanged extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ColumnsChanged(String space) {
        super("another load has changed the columns of " + space, null, false, false);
    }
}
