package io.klaimflow.system.reference;

import java.util.List;
import java.util.Map;

/** The actions that neither pause, nor open a block, nor start an instance. */
final class Actions {
    private final Localities localities;
    private int freshSpaces;

    Actions(Localities localities) {
        this.localities = localities;
    }

    /** Says whether the node was one of them. */
    boolean perform(Node node, Instance instance) {
        Map<String, Object> bindings = instance.bindings;
        if (node instanceof Node.Out out) {
            localities.put(Localities.name(out.place(), bindings), Term.values(out.fields(), bindings));
        } else if (node instanceof Node.Update update) {
            update(update, bindings);
        } else if (node instanceof Node.Delete delete) {
            localities.remove(localities.all(delete.template(), bindings), delete.template(), bindings);
        } else if (node instanceof Node.Gather gather) {
            gather(gather, bindings);
        } else if (node instanceof Node.Let let) {
            bindings.put(let.name(), let.value().in(bindings));
        } else if (node instanceof Node.NewSpace fresh) {
            bindings.put(fresh.name(), "~" + freshSpaces++);
        } else if (node instanceof Node.If choice) {
            instance.push(choice.test().holds(bindings) ? choice.then() : choice.otherwise());
        } else if (node instanceof Node.IfUpdated choice) {
            instance.push(update(choice.update(), bindings) ? choice.then() : choice.otherwise());
        } else {
            return false;
        }
        return true;
    }

    private boolean update(Node.Update update, Map<String, Object> bindings) {
        return localities.update(Localities.name(update.place(), bindings), Term.values(update.fields(), bindings));
    }

    private void gather(Node.Gather gather, Map<String, Object> bindings) {
        Node.Template template = gather.template();
        List<Localities.Row> matches = localities.all(template, bindings);
        if (gather.takes()) {
            localities.remove(matches, template, bindings);
        }
        for (Node.Formal formal : template.formals()) {
            bindings.put(
                    formal.name(),
                    matches.stream()
                            .map(row -> Localities.bound(row, template).get(formal.name()))
                            .toList());
        }
    }
}
