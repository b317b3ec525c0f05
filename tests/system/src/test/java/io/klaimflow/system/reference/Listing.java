package io.klaimflow.system.reference;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** A model's source text. Each node has a line to itself, so a line tells where an instance waits or died. */
final class Listing {
    private final StringBuilder text = new StringBuilder();
    private final IdentityHashMap<Node, Integer> lines = new IdentityHashMap<>();
    private int line;
    private int depth;

    Listing(Model model) {
        Model.SPACES.forEach(name -> line("newloc(" + name + " : sql)."));
        Model.TABLES.forEach(name -> line("newloc(%s : %s(tag, key owner, key id, n))."
                .formatted(name, name.equals(Model.QUEUE) ? "queue" : "table")));
        model.funs()
                .forEach(fun -> line("fun %s(%s) { %s }"
                        .formatted(
                                fun.name(),
                                String.join(", ", fun.parameters()),
                                fun.body().text())));
        model.procs().forEach((name, proc) -> {
            nest("proc " + name + "(" + String.join(", ", proc.parameters()) + ") {", proc.body());
            line("}");
        });
        String separator = "";
        for (List<Node> process : model.processes()) {
            nest(separator, process);
            separator = "|";
        }
    }

    String text() {
        return text.toString();
    }

    int lineOf(Node node) {
        return Objects.requireNonNull(lines.get(node));
    }

    private void nest(String opening, List<Node> sequence) {
        line(opening);
        depth++;
        if (sequence.isEmpty()) {
            line("Nil");
        }
        for (int i = 0; i < sequence.size(); i++) {
            lines.put(sequence.get(i), line + 1);
            write(sequence.get(i));
            if (i + 1 < sequence.size()) {
                text.insert(text.length() - 1, '.');
            }
        }
        depth--;
    }

    private void write(Node node) {
        if (node instanceof Node.Out out) {
            line("out(" + Term.texts(out.fields()) + ")@" + out.place().text());
        } else if (node instanceof Node.Update update) {
            line(update(update));
        } else if (node instanceof Node.Delete delete) {
            line("delete" + match(delete.template()));
        } else if (node instanceof Node.EachMatch each) {
            line("each" + match(each.template()));
        } else if (node instanceof Node.Fail fail) {
            line("fail(" + fail.reason().text() + ")");
        } else if (node instanceof Node.IfUpdated choice) {
            branches(update(choice.update()), choice.then(), choice.otherwise());
        } else if (node instanceof Node.Await await) {
            line(lookUp(await.takes(), "", await.template()));
        } else if (node instanceof Node.Gather gather) {
            line(lookUp(gather.takes(), "all", gather.template()));
        } else if (node instanceof Node.Let let) {
            line("let(" + let.name() + " = " + let.value().text() + ")");
        } else if (node instanceof Node.Each each) {
            line("each(" + each.name() + " = " + each.list().text() + ")");
        } else if (node instanceof Node.NewSpace fresh) {
            line("newloc(" + fresh.name() + ")");
        } else if (node instanceof Node.Sleep sleep) {
            line("sleep(" + sleep.millis().text() + ")");
        } else if (node instanceof Node.Call call) {
            line(call.proc() + "(" + Term.texts(call.arguments()) + ")");
        } else if (node instanceof Node.If choice) {
            branches(choice.test().text(), choice.then(), choice.otherwise());
        } else if (node instanceof Node.Probe probe) {
            String test = probe.within()
                    .map(within -> lookUp(probe.takes(), "", probe.template()) + " within " + within.text())
                    .orElseGet(() -> lookUp(probe.takes(), "p", probe.template()));
            branches(test, probe.then(), probe.otherwise());
        } else {
            line(writeUpToClosing(node));
        }
    }

    private String writeUpToClosing(Node node) {
        if (node instanceof Node.Eval eval) {
            nest("eval(", eval.body());
            return ")@" + eval.place().text();
        } else if (node instanceof Node.Fork fork) {
            nest("(", fork.left());
            nest("|", fork.right());
            return ")";
        } else if (node instanceof Node.Atomic atomic) {
            nest("atomic {", atomic.body());
        } else if (node instanceof Node.For loop) {
            nest("for(" + loop.name() + " = " + loop.list().text() + ") {", loop.body());
        } else if (node instanceof Node.Try attempt) {
            nest("try {", attempt.body());
            String until = attempt.until()
                    .map(await -> " until " + lookUp(await.takes(), "", await.template()))
                    .orElse("");
            String within =
                    attempt.within().map(millis -> " within " + millis.text()).orElse("");
            nest("}" + until + within + " catch(" + attempt.error() + ") {", attempt.handler());
        } else if (node instanceof Node.ForMatch loop) {
            nest("for" + match(loop.template()) + " {", loop.body());
        } else if (node instanceof Node.Select select) {
            String opening = "select {";
            for (List<Node> branch : select.branches()) {
                nest(opening, branch);
                opening = "} or {";
            }
        } else {
            nest("{", ((Node.Block) node).body());
        }
        return "}";
    }

    private void branches(String test, List<Node> then, List<Node> otherwise) {
        nest("if " + test + " then", then);
        nest("else", otherwise);
    }

    private static String update(Node.Update update) {
        return "update(" + Term.texts(update.fields()) + ")@" + update.place().text();
    }

    private static String lookUp(boolean takes, String suffix, Node.Template template) {
        return (takes ? "in" : "read") + suffix + match(template);
    }

    private static String match(Node.Template template) {
        String formals = template.formals().stream()
                .map(formal ->
                        formal.name().equals("_") ? ", _" : ", !" + formal.name() + (formal.onlyInt() ? ":int" : ""))
                .collect(Collectors.joining());
        return "(" + Term.texts(template.actuals()) + formals + ")@"
                + template.place().text()
                + template.where()
                        .map(condition -> " where(" + condition.text() + ")")
                        .orElse("");
    }

    private void line(String content) {
        text.append("  ".repeat(depth)).append(content).append('\n');
        line++;
    }
}
