package io.klaimflow.sql.store;

import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.sql.dialect.CaptureSql;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** The statements that make and drop inboxes and their captures. They need no store, so that they can go into a user's migration. */
public record InboxScripts(Dialect dialect, Session session) {

    public static String registry(Dialect.Syntax syntax) {
        String text = syntax.text();
        return "CREATE TABLE IF NOT EXISTS klaim_inbox (program " + text + " NOT NULL, locality " + text
                + " NOT NULL,\n  capture_key " + text + ", capture_facts " + text
                + ", PRIMARY KEY (program, locality))";
    }

    public List<String> of(List<Capture.Step> steps) {
        CaptureSql captures = dialect.captures();
        List<String> statements = new ArrayList<>(captures.preamble(session));
        for (Capture.Step step : steps) {
            if (step instanceof Capture.Install install) {
                Capture capture = install.capture();
                statements.addAll(captures.drop(capture.inbox()));
                statements.addAll(create(capture.inbox()));
                statements.addAll(captures.create(session, capture, install.existingRows()));
                statements.add(note(
                        capture.inbox(), dialect.quoted(key(capture)), "(\n" + captures.facts(session, capture) + ")"));
            } else if (step instanceof Capture.Remove remove) {
                statements.addAll(captures.drop(remove.inbox()));
                statements.add(registry(dialect.syntax()));
                statements.add(note(remove.inbox(), "NULL", "NULL"));
            } else if (step instanceof Capture.RemoveFormer former) {
                statements.addAll(captures.dropFormer(session, former.table(), former.space()));
            }
        }
        return statements;
    }

    public List<String> create(Inbox inbox) {
        Dialect.Syntax syntax = dialect.syntax();
        return List.of(
                registry(syntax),
                "CREATE TABLE IF NOT EXISTS " + Identifiers.inbox(inbox) + " (id " + syntax.serial()
                        + ",\n  tuple text NOT NULL, columns text, fault text)",
                "INSERT INTO klaim_inbox (program, locality) VALUES (" + dialect.quoted(inbox.program()) + ", "
                        + dialect.quoted(inbox.locality()) + ") ON CONFLICT DO NOTHING");
    }

    public List<String> drop(Inbox inbox) {
        List<String> statements = new ArrayList<>(dialect.captures().drop(inbox));
        statements.add("DROP TABLE IF EXISTS " + Identifiers.inbox(inbox));
        statements.add("DELETE FROM klaim_inbox" + where(inbox));
        return statements;
    }

    static String key(Capture capture) {
        return String.join(", ", new TreeSet<>(capture.kind().keys()));
    }

    private String note(Inbox inbox, String key, String facts) {
        return "UPDATE klaim_inbox SET capture_key = " + key + ", capture_facts = " + facts + "\n " + where(inbox);
    }

    private String where(Inbox inbox) {
        return " WHERE program = " + dialect.quoted(inbox.program()) + " AND locality = "
                + dialect.quoted(inbox.locality());
    }
}
