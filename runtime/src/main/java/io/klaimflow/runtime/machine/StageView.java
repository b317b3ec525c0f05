package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.program.Footprint;
import io.klaimflow.runtime.store.Parent;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.UserTable;

/** What the interpreter knows of the stage that it runs in: which actions are the stage's own, and what lies around it. */
public interface StageView {
    enum Way {
        HERE,
        /** On with the batch, to a later stage or round a circular flow again. */
        ONWARD,
        /** To the ready queue, because the flow has no stage for it. */
        NOWHERE
    }

    /** The way, and whether the stage that has the action needs its arguments evaluated beforehand. */
    record Route(Way way, boolean journalsArguments) {
        public static final Route HERE = new Route(Way.HERE, false);
    }

    /**
     * The route of the instance's step. One that any stage could take is {@link Route#HERE}.
     *
     * @throws Failure if the step's place is a variable that names no space
     */
    Route route(Instance instance);

    /** The way to the row that counts an instance. */
    Way wayTo(Parent parent);

    /** What an instance at this step can still do in its turn. */
    Footprint future(Step step);

    /** The part of that which it can do without leaving this stage. */
    Footprint visit(Step step);

    /** The stage's place in its flow. The source's is 0. */
    int index();

    String site();

    /** The id of the site's store. */
    String store();

    /** Whether instances that the flow's last stage leaves unfinished go to its source again. */
    boolean isCircular();

    boolean isLast();

    /** Whether the stage runs whole stretches in one transaction, unlike one that writes to a topic or has a weaker guarantee. */
    boolean isTransactional();

    /** Whether the table is at this stage's site. */
    boolean holds(Space space);

    /** The user's table that a locality of that kind stands for. */
    UserTable table(Space space);

    /** Whether this stage may update or delete rows of that table. */
    boolean changesRows(Space table);

    /** How many lanes the flow's keys are spread over. */
    int keyLanes();
}
