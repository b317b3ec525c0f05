package io.klaimflow.api.internal;

import io.klaimflow.api.RefusalException;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Values;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** What things can be called. Each method gives the name back, or throws a {@link RefusalException}. */
public final class Naming {
    private static final Pattern LOCALITY = Pattern.compile("[\\p{L}_][\\p{L}\\p{Nd}_]*");
    private static final int QUOTED_CHARS = 200;

    private Naming() {}

    /** The name of a declared or a fresh space. */
    public static String space(String name) {
        return name.startsWith("~") && isPrintable(name) ? name : locality(name);
    }

    public static String locality(String name) {
        if (!LOCALITY.matcher(name).matches()) {
            throw new RefusalException(
                    quote(name)
                            + " cannot name a locality: a name is letters, digits and _, and does not start with a digit",
                    null);
        }
        if (name.getBytes(StandardCharsets.UTF_8).length > Limits.MAX_LOCALITY_NAME_BYTES) {
            throw new RefusalException(
                    quote(name) + " is over the limit of " + Limits.MAX_LOCALITY_NAME_BYTES
                            + " bytes for a locality's name",
                    null);
        }
        return name;
    }

    public static String program(String name) {
        if (name.isBlank() || !isPrintable(name)) {
            throw new RefusalException("a program's name cannot be empty or hold control characters", null);
        }
        return name;
    }

    private static boolean isPrintable(String name) {
        return name.codePoints().noneMatch(Terminals::isHarmful);
    }

    /** What stands in place of a name may be a URL, with a password. */
    private static String quote(String name) {
        return "'" + Terminals.harmless(Values.clip(name.replaceFirst("(?s)://.*", "://..."), QUOTED_CHARS)) + "'";
    }
}
