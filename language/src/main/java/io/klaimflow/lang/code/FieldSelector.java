package io.klaimflow.lang.code;

/** One place in a text where a field is selected by a written name: {@code order.id} or {@code order["id"]}. It equals only itself. */
public final class FieldSelector {
    private final String name;
    private final String text;
    private final int position;
    private final SourceLine line;

    public FieldSelector(String name, String text, int position, SourceLine line) {
        this.name = name;
        this.text = text;
        this.position = position;
        this.line = line;
    }

    public String name() {
        return name;
    }

    public boolean isIn(Program program) {
        return text.equals(program.text());
    }

    public int position() {
        return position;
    }

    public SourceLine line() {
        return line;
    }
}
