package io.klaimflow.sql.store;

import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.store.audit.Histories;
import io.klaimflow.runtime.store.audit.HistoryRule;
import io.klaimflow.sql.dialect.Session;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The tables {@code klaim_history}, {@code klaim_history_term} and {@code klaim_history_rule}. */
record SqlHistories(Session session) implements Histories {
    private static final String TABLE = "klaim_history";
    private static final List<String> COLUMNS =
            List.of("history_group", "program", "text_id", "at_ms", "ended_ms", "segments");
    private static final List<String> TERM_COLUMNS = List.of("stem", "at_ms", "history", "endings", "program");

    @Override
    public void add(List<Row> rows, List<Term> terms) {
        session.insertAll(TABLE, COLUMNS, rows, row -> new @Nullable Object[] {
            row.group(),
            row.program(),
            row.text(),
            row.atMillis(),
            row.endedMillis().isPresent() ? row.endedMillis().getAsLong() : null,
            row.segments()
        });
        session.insertAll("klaim_history_term", TERM_COLUMNS, terms, term ->
                new Object[] {term.stem(), term.atMillis(), term.history(), term.endings(), term.program()});
    }

    @Override
    public void remove(List<Row> rows, List<Term> terms) {
        session.deleteAll(TABLE, rows.stream().map(Row::id).sorted().toList());
        session.updateAll("DELETE FROM klaim_history_term WHERE stem = ? AND at_ms = ? AND history = ?", terms, term ->
                new Object[] {term.stem(), term.atMillis(), term.history()});
    }

    @Override
    public List<Row> rows(long group) {
        return session.list(
                "SELECT id, " + String.join(", ", COLUMNS) + " FROM klaim_history WHERE history_group = ? ORDER BY "
                        + Session.INDEXED_ID,
                row -> {
                    long millis = row.getLong(6);
                    OptionalLong ended = row.wasNull() ? OptionalLong.empty() : OptionalLong.of(millis);
                    return new Row(
                            row.getLong(1),
                            group,
                            row.getString(3),
                            row.getString(4),
                            row.getLong(5),
                            ended,
                            InstanceColumns.text(row, 7));
                },
                group);
    }

    @Override
    public List<Term> terms(Term after, int limit) {
        return session.list(
                "SELECT at_ms, history, endings, program FROM klaim_history_term WHERE stem = ? AND (at_ms, history) < (?, ?) AND (endings & ?) <> 0"
                        + " ORDER BY at_ms DESC, history DESC LIMIT ? + 0",
                row -> new Term(after.stem(), row.getLong(1), row.getLong(2), row.getLong(3), row.getString(4)),
                after.stem(),
                after.atMillis(),
                after.history(),
                after.endings(),
                limit);
    }

    @Override
    public List<Long> due(String program, long endedMillis, int limit) {
        return session.list(
                "SELECT history_group FROM klaim_history WHERE program = ? AND ended_ms <= ? ORDER BY ended_ms LIMIT ? + 0",
                row -> row.getLong(1),
                program,
                endedMillis,
                limit);
    }

    @Override
    public List<Long> holders(InstanceCount.Kind kind, long history, int limit) {
        return session.list(
                "SELECT id FROM " + SqlTransaction.tableOf(kind) + " WHERE history LIKE ? ORDER BY id LIMIT ? + 0",
                row -> row.getLong(1),
                history + ":%",
                limit);
    }

    @Override
    public Optional<HistoryRule> rule(String program) {
        return session.first(
                "SELECT keep_ms, is_all FROM klaim_history_rule WHERE program = ?",
                row -> new HistoryRule(Duration.ofMillis(row.getLong(1)), row.getInt(2) != 0),
                program);
    }

    @Override
    public void setRule(String program, HistoryRule rule) {
        session.update(
                "INSERT INTO klaim_history_rule (program, keep_ms, is_all) VALUES (?, ?, ?) ON CONFLICT (program) DO UPDATE SET keep_ms = excluded.keep_ms, is_all = excluded.is_all",
                program,
                rule.keep().toMillis(),
                rule.all() ? 1 : 0);
    }
}
