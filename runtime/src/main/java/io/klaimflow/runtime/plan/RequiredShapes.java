package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.SpaceRef;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The shapes that a program looks for, by table. */
public final class RequiredShapes {
    private RequiredShapes() {}

    /** Those that need an index. */
    public static Map<Space, Set<Shape>> sought(ProgramTexts texts) {
        ProgramText newest = texts.newest();
        Map<Space, Set<Shape>> shapes = shapes(texts, Op.Lookup.class);
        newest.triggerHeads().forEach(head -> add(shapes, newest, (Op.Lookup) head.op()));
        shapes.keySet().removeIf(space -> !space.isSql());
        return shapes;
    }

    /** Those that an instance can wait for. */
    public static Map<Space, Set<Shape>> awaited(ProgramTexts texts) {
        return shapes(texts, Op.Await.class);
    }

    private static Map<Space, Set<Shape>> shapes(ProgramTexts texts, Class<? extends Op.Lookup> kind) {
        Map<Space, Set<Shape>> shapes = new TreeMap<>();
        for (ProgramText text : texts.all()) {
            text.locatedSteps().stream()
                    .map(Step::op)
                    .filter(kind::isInstance)
                    .forEach(op -> add(shapes, text, kind.cast(op)));
        }
        return shapes;
    }

    private static void add(Map<Space, Set<Shape>> shapes, ProgramText text, Op.Lookup lookup) {
        for (Space space : text.possibleSpaces(lookup.place())) {
            shapes.computeIfAbsent(space, unused -> new LinkedHashSet<>())
                    .add(SpaceRef.shapeIn(space, lookup.template()));
        }
    }
}
