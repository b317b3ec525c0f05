package io.klaimflow.files.csv;

import io.klaimflow.files.BadInput;
import io.klaimflow.lang.syntax.Spelling;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides which of a file's columns become the fields of its tuples, and in which order. Columns count from 0. */
final class ColumnMatcher {
    static final String REPLACE = "--new-columns replaces the space's columns";

    private final CsvProfile profile;
    private final @Nullable Header header;
    private final List<Integer> all;
    private final Map<String, List<Integer>> byKey;

    ColumnMatcher(CsvProfile profile, @Nullable Header header) {
        this.profile = profile;
        this.header = header;
        all = profile.indexes();
        byKey = all.stream().collect(Collectors.groupingBy(this::key));
    }

    /** The columns that a flag may mean by a name or a number from 1. An exact name beats any other reading. */
    List<Integer> find(String given) {
        List<Integer> named = byKey.getOrDefault(Column.key(given), List.of());
        List<Integer> exact =
                named.stream().filter(i -> profile.name(i).equals(given)).toList();
        if (!named.isEmpty()) {
            return exact.isEmpty() ? named : exact;
        }
        return all.stream().filter(i -> String.valueOf(i + 1).equals(given)).toList();
    }

    /** The columns that the user has picked, or else all. */
    List<Integer> pick(List<String> picks) {
        return picks.isEmpty() || all.isEmpty()
                ? all
                : picks.stream().map(this::pick).toList();
    }

    private int pick(String given) {
        List<Integer> found = find(given);
        if (found.isEmpty()) {
            List<String> names = all.stream().map(profile::name).toList();
            throw refusal("--columns names " + Cells.excerpt(given) + ", which is no column; "
                    + Spelling.hint(given, names, "it has " + labels(names)));
        }
        if (found.size() > 1) {
            throw refusal("--columns names " + Cells.excerpt(given)
                    + ", and so are several columns named; use a number from 1");
        }
        return found.get(0);
    }

    /**
     * Puts the columns into the order of the space's.
     *
     * @param picked whether the user has listed them, so that one may stand in for a column of another name
     */
    List<Integer> match(List<Integer> columns, boolean picked, List<Column> known) {
        List<String> names = known.stream().map(Column::name).toList();
        if (header == null) {
            return byPosition(columns, picked, names);
        }
        List<String> wanted = names.stream().map(Column::key).toList();
        List<String> offered = columns.stream().map(this::key).toList();
        Set<String> wantedSet = new HashSet<>(wanted);
        Set<String> offeredSet = new HashSet<>(offered);
        if (names.equals(columns.stream().map(profile::name).toList())) {
            return columns;
        }
        boolean distinct = wantedSet.size() == wanted.size() && offeredSet.size() == offered.size();
        if (distinct && wantedSet.equals(offeredSet)) {
            Map<String, Integer> index = columns.stream().collect(Collectors.toMap(this::key, i -> i));
            return wanted.stream().map(index::get).toList();
        }
        if (picked
                && offered.size() == wanted.size()
                && IntStream.range(0, wanted.size())
                        .allMatch(i -> offered.get(i).equals(wanted.get(i)) || !wantedSet.contains(offered.get(i)))) {
            return columns;
        }
        throw mismatch(
                names,
                names.stream()
                        .filter(name -> !offeredSet.contains(Column.key(name)))
                        .toList(),
                columns.stream()
                        .filter(i -> !wantedSet.contains(key(i)))
                        .map(profile::name)
                        .toList(),
                picked);
    }

    /** Without a header, empty columns at the end may be the space's or only the sheet's. */
    private List<Integer> byPosition(List<Integer> columns, boolean picked, List<String> names) {
        int needed = picked ? columns.size() : profile.columns().size();
        if (needed > names.size() || columns.size() < names.size()) {
            throw refusal(
                    (picked ? "--columns picks " : "it has ") + columns.size() + " and the space has " + names.size()
                            + " columns: " + labels(names) + "\n--columns picks by number, and " + REPLACE + ".");
        }
        return columns.subList(0, names.size());
    }

    private BadInput mismatch(List<String> names, List<String> lacking, List<String> others, boolean picked) {
        List<String> faults = new ArrayList<>();
        if (!lacking.isEmpty()) {
            faults.add("lacks " + labels(lacking));
        }
        if (!others.isEmpty()) {
            faults.add("also has " + labels(others));
        }
        if (faults.isEmpty()) {
            faults.add("cannot be matched with them, as a name comes twice");
        }
        String remedy = "To load other columns, " + REPLACE + ".";
        if (lacking.size() <= others.size()) {
            remedy = "--columns picks the file's column for each of the space's, and " + REPLACE + ".";
        }
        if (lacking.size() == names.size() && !picked) {
            remedy += " If this line is data, use --no-header.";
        }
        return refusal("the space has the columns " + labels(names) + ", but " + (picked ? "--columns " : "the header ")
                + String.join(", and ", faults) + "\n" + remedy);
    }

    private String key(int column) {
        return Column.key(profile.name(column));
    }

    private static String labels(List<String> names) {
        return Column.list(names.stream().map(Column::label).toList());
    }

    private BadInput refusal(String reason) {
        return header == null ? new BadInput(reason) : new BadInput(header.row().line(), reason);
    }
}
