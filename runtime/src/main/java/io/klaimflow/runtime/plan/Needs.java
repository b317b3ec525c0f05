package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.program.Target;
import io.klaimflow.runtime.program.Text;
import io.klaimflow.runtime.program.Texts;
import io.klaimflow.runtime.store.Space;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The shapes that a program looks for, by table. */
public final class Needs {
    private Needs() {}

    /** Those that need an index. */
    public static Map<Space, Set<Shape>> sought(Texts texts) {
        Text newest = texts.newest();
        Map<Space, Set<Shape>> shapes = shapes(texts, Op.Lookup.class);
        newest.triggerHeads().forEach(head -> add(shapes, newest, (Op.Lookup) head.op()));
        shapes.keySet().removeIf(space -> !space.isSql());
        return shapes;
    }

    /** Those that an instance can wait for. */
    public static Map<Space, Set<Shape>> awaited(Texts texts) {
        return shapes(texts, Op.Await.class);
    }

    private static Map<Space, Set<Shape>> shapes(Texts texts, Class<? extends Op.Lookup> kind) {
        Map<Space, Set<Shape>> shapes = new TreeMap<>();
        for (Text text : texts.all()) {
            text.locatedSteps().stream()
                    .map(Step::op)
                    .filter(kind::isInstance)
                    .forEach(op -> add(shapes, text, kind.cast(op)));
        }
        return shapes;
    }

    private static void add(Map<Space, Set<Shape>> shapes, Text text, Op.Lookup lookup) {
        for (Space space : text.possibleSpaces(lookup.place())) {
            shapes.computeIfAbsent(space, unused -> new LinkedHashSet<>())
                    .add(Target.shapeIn(space, lookup.template()));
        }
    }
}
