package io.klaimflow.connectors.http;

import io.klaimflow.lang.value.Failure;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A header whose value may have {@code {field}}s. Two opening braces stand for one. */
record HeaderTemplate(String name, String value) {
    private static final Pattern BRACES = Pattern.compile("\\{\\{|\\{(" + Fields.NAME + ")}");
    private static final Pattern PRINTABLE = Pattern.compile("[\\t\\x20-\\x7e]*");
    private static final int MAX_FIELD_CHARS = 16_384;

    boolean isValid() {
        return PRINTABLE.matcher(BRACES.matcher(value).replaceAll("")).matches();
    }

    Set<String> fields() {
        return BRACES.matcher(value)
                .results()
                .map(braces -> braces.group(1))
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
    }

    String fill(Fields request) {
        return BRACES.matcher(value)
                .replaceAll(braces ->
                        braces.group(1) == null ? "{" : Matcher.quoteReplacement(field(braces.group(1), request)));
    }

    private String field(String field, Fields request) {
        String place = "the header " + name;
        String text;
        try {
            text = request.text(field, place);
        } catch (Failure unfit) {
            throw new Failure(unfit.reason() + "; if the header means a brace, write it as {{");
        }
        // A receiver would drop the spaces at either end, and so get another value.
        if (!PRINTABLE.matcher(text).matches() || !text.equals(text.strip()) || text.length() > MAX_FIELD_CHARS) {
            throw new Failure(place + " of " + request.locality() + " cannot hold the request's {" + field
                    + "}, which must be at most " + MAX_FIELD_CHARS
                    + " characters of printable ASCII, without a line break or a space at either end");
        }
        return text;
    }

    @Override
    public String toString() {
        return name;
    }
}
