package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Session;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Compares what a capture rested on when it was installed with what the database and the program say now. */
record CaptureCheck(Session session, Dialect dialect) {
    private record Installed(String key, Map<String, Value> facts) {}

    Optional<Capture.Fault> of(Capture capture) {
        Optional<Installed> installed = session.first(
                "SELECT capture_key, capture_facts FROM klaim_inbox WHERE program = ? AND locality = ? AND capture_facts IS NOT NULL",
                row -> new Installed(row.getString(1), Json.parseFields(row.getString(2))),
                capture.inbox().program(),
                capture.inbox().locality());
        if (installed.isEmpty()) {
            return Optional.of(new Capture.Fault("it has not been installed in " + dialect.address(), false));
        }
        return difference(capture, installed.get()).map(cause -> new Capture.Fault(Terminals.harmless(cause), true));
    }

    private Optional<String> difference(Capture capture, Installed installed) {
        String query;
        try {
            query = dialect.captures().facts(session, capture);
        } catch (StoreException.Setup misfit) {
            return Optional.of(String.valueOf(misfit.getMessage()));
        }
        Map<String, Value> now = Json.parseFields(session.strings(query).get(0));
        Set<String> subjects = new TreeSet<>(now.keySet());
        subjects.addAll(installed.facts().keySet());
        for (String subject : subjects) {
            Value before = installed.facts().get(subject);
            // Without a unique index a table loses no row unseen.
            boolean isHarmless = subject.startsWith("index ") && !now.containsKey(subject);
            if (!Objects.equals(before, now.get(subject)) && !isHarmless) {
                return Optional.of("the " + subject + " " + what(subject, before != null, now.containsKey(subject)));
            }
        }
        return installed.key().equals(InboxScripts.key(capture))
                ? Optional.empty()
                : Optional.of("the program marks other columns as key");
    }

    private static String what(String subject, boolean wasThere, boolean isThere) {
        if (subject.startsWith("column ")) {
            return !wasThere
                    ? "is listed and not captured"
                    : !isThere
                            ? "is captured and no longer listed"
                            : "has another type, or has been replaced by another of its name";
        } else if (subject.startsWith("trigger ") && wasThere) {
            return isThere ? "has been disabled or changed" : "is gone, as after the table was made anew";
        }
        if (subject.startsWith("partition ") && wasThere && isThere) {
            return "was detached, or restored from a dump";
        }
        return !wasThere ? "is new" : isThere ? "has changed" : "is gone";
    }
}
