package io.klaimflow.lang;

import io.klaimflow.lang.syntax.Import;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.SourceText;
import io.klaimflow.lang.syntax.Span;
import io.klaimflow.lang.syntax.UnplacedDiagnostic;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Terminals;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Follows a file's imports, and puts all that it finds together as one text. */
final class SourceLoader {
    private static final int MAX_FILES = 200;

    /** @param found with a span in the file of that index */
    private record Problem(int part, UnplacedDiagnostic found) {}

    private final SourceFile main;
    private final List<SourceText.Imported> imported = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();

    /** By identity, the names of the files whose imports are being followed, outermost first. */
    private final Map<String, String> open = new LinkedHashMap<>();

    private final List<Problem> problems = new ArrayList<>();
    private long bytes;

    SourceLoader(SourceFile main) {
        this.main = main;
        this.bytes = size(main.text());
        seen.add(main.identity());
    }

    /** Adds a file that no import names, and those that it imports. Gives how many parts the text has then. */
    int include(String name, SourceFile file) {
        bytes += size(SourceText.heading(name)) + size(file.text());
        add(name, file);
        return imported.size() + 1;
    }

    /** The whole text. An import that could not be followed is reported, and left out. */
    SourceText load(Report report) {
        follow(main, "", 0);
        SourceText source = SourceText.of(main.text(), imported);
        for (Problem problem : problems) {
            int start = source.parts().get(problem.part()).start();
            UnplacedDiagnostic found = problem.found();
            report.error(
                    new Span(start + found.span().start(), start + found.span().end()), found.message(), found.hint());
        }
        return source;
    }

    private void add(String name, SourceFile file) {
        seen.add(file.identity());
        imported.add(new SourceText.Imported(name, file.text()));
        follow(file, name, imported.size());
    }

    private void follow(SourceFile file, String name, int part) {
        open.put(file.identity(), name);
        for (Import wanted : Import.in(file.text())) {
            try {
                bringIn(file.resolve(wanted.path()), sibling(name, wanted.path()), part, wanted);
            } catch (Failure unreadable) {
                refuse(
                        part,
                        wanted,
                        unreadable.reason(),
                        "give the path of a UTF-8 file, from the folder of the importing file");
            }
        }
        open.remove(file.identity());
    }

    private void bringIn(SourceFile file, String name, int importer, Import wanted) {
        if (open.containsKey(file.identity())) {
            String cycle = open.entrySet().stream()
                    .dropWhile(entry -> !entry.getKey().equals(file.identity()))
                    .skip(1)
                    .map(entry -> entry.getValue() + " -> ")
                    .collect(Collectors.joining("", name + " -> ", name));
            refuse(
                    importer,
                    wanted,
                    "that makes a cycle, " + Terminals.harmless(cycle),
                    "move what these files share to one that imports none of them");
        } else if (!seen.contains(file.identity())) {
            long more = size(SourceText.heading(name)) + size(file.text());
            if (bytes + more > Limits.MAX_PROGRAM_BYTES) {
                refuse(
                        importer,
                        wanted,
                        "with it the program is larger than the limit of 1 MiB",
                        "keep data in spaces, with `klaim put`, and not in the program");
            } else if (imported.size() == MAX_FILES) {
                refuse(
                        importer,
                        wanted,
                        "the program imports more than the limit of " + MAX_FILES + " files",
                        "put some of them together");
            } else {
                bytes += more;
                add(name, file);
            }
        }
    }

    private void refuse(int part, Import wanted, String cause, String hint) {
        problems.add(new Problem(
                part,
                new UnplacedDiagnostic(
                        wanted.span(), "cannot import " + Report.quote(wanted.path()) + ": " + cause, hint)));
    }

    /** Where a path from a file's folder leads, without needless dots. It names the file, and is not used to find it. */
    static String sibling(String file, String path) {
        String whole = path.startsWith("/") ? path : file.substring(0, file.lastIndexOf('/') + 1) + path;
        Deque<String> names = new ArrayDeque<>();
        for (String name : whole.split("/", -1)) {
            if (name.equals("..") && !names.isEmpty() && !names.getLast().equals("..")) {
                names.removeLast();
            } else if (!name.isEmpty() && !name.equals(".")) {
                names.addLast(name);
            }
        }
        return (whole.startsWith("/") ? "/" : "") + String.join("/", names);
    }

    private static long size(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length;
    }
}
