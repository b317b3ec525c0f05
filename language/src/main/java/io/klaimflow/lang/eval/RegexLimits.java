package io.klaimflow.lang.eval;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * RE2/J writes counted repeats out and recurses over the result, with no limit of its own:  {@code
 * ((a{999}){999}){999}} would fill the heap. This measures an expression first.
 */
final class RegexLimits {
    private static final int MAX_SIZE = 4_000;

    /** One element: a quotation, an escape, a class, a counted repeat, or any other character. */
    private static final Pattern ELEMENT = Pattern.compile(
            "(?<quoted>\\\\Q.*?(?:\\\\E|\\z))|\\\\[pPx]\\{[^}]*+\\}|\\\\."
                    + "|\\[\\^?+\\]?+(?:\\[:\\^?+[a-z]++:\\]|\\\\.|[^\\]])*+\\]"
                    + "|\\{(?<least>\\d{1,9})(?:,(?<most>\\d{0,9}))?\\}|.",
            Pattern.DOTALL);

    private RegexLimits() {}

    static void check(String regex) {
        checkSize(regex.length());
        Deque<Long> groupStarts = new ArrayDeque<>();
        long size = 0;
        long operandStart = 0;
        for (Matcher element = ELEMENT.matcher(regex); element.find(); ) {
            String text = element.group();
            if (element.group("least") != null) {
                size += (size - operandStart) * (copies(element) - 1);
            } else if (text.equals(")") && !groupStarts.isEmpty()) {
                operandStart = groupStarts.pop();
                size++;
            } else if (text.equals("(")) {
                groupStarts.push(size++);
            } else {
                operandStart = "*+?".contains(text) ? operandStart : size;
                size += element.group("quoted") == null ? 1 : text.length();
            }
            checkSize(size);
            if (groupStarts.size() > Limits.MAX_DEPTH) {
                throw new Failure("a regular expression is nested deeper than the limit of " + Limits.MAX_DEPTH);
            }
        }
    }

    private static long copies(Matcher repeat) {
        String most = repeat.group("most");
        return Math.max(1, Long.parseLong(most == null || most.isEmpty() ? repeat.group("least") : most));
    }

    private static void checkSize(long size) {
        if (size > MAX_SIZE) {
            throw new Failure(
                    "a regular expression is longer than the limit of 4,000 characters, with its repeats written out");
        }
    }
}
