package io.klaimflow.runtime.protocol.trace;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.interpreter.FaultHook;
import io.klaimflow.runtime.program.ProgramText;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Sets off {@code --fail-at} and {@code --crash-at}, each once in a run. */
public final class FaultInjector {
    private static final int KILLED = 137;

    private record Trap(Fault fault, int position, AtomicLong reached) {}

    /** Thrown through the transaction, which it undoes. */
    public static final class InjectedFault extends RuntimeException {
        private static final long serialVersionUID = 1L;

        /** Of the instance that set it off. */
        final int order;

        private final boolean crash;

        private InjectedFault(int order, boolean crash) {
            super(null, null, false, false);
            this.order = order;
            this.crash = crash;
        }

        public void crashIfAsked() {
            if (crash) {
                Runtime.getRuntime().halt(KILLED);
            }
        }
    }

    /** The faults as one checkpoint meets them. */
    public final class Pass implements FaultHook {
        private @Nullable InjectedFault armed;

        @Override
        public void reach(ProgramText text, Step step, int order) {
            for (int i = 0; i < traps.size(); i++) {
                Trap trap = traps.get(i);
                if (trap.position() == step.position()
                        && text.id().equals(textId)
                        && trap.reached().incrementAndGet() == trap.fault().tuple()) {
                    InjectedFault injected =
                            new InjectedFault(order, trap.fault().crash());
                    if (!trap.fault().zone()) {
                        throw injected;
                    }
                    armed = injected;
                }
            }
        }

        /** Marks the moment between the checkpoint's two writes. */
        public void zone() {
            if (armed != null) {
                throw armed;
            }
        }
    }

    private final String textId;
    private final List<Trap> traps;

    /** @throws Refusal if a fault's line has no action on a locality */
    public FaultInjector(ProgramText text, List<Fault> faults) {
        this.textId = text.id();
        this.traps = faults.stream()
                .map(fault -> new Trap(fault, lastAction(text, fault), new AtomicLong()))
                .toList();
    }

    private static int lastAction(ProgramText text, Fault fault) {
        return text.program().steps().stream()
                .filter(step -> step.line() == fault.line() && step.op() instanceof Op.Located)
                .filter(step -> text.program().fileAt(step.position()) == null)
                .mapToInt(Step::position)
                .max()
                .orElseThrow(() -> new Refusal((fault.crash() ? "--crash-at" : "--fail-at") + ": line " + fault.line()
                        + " has no action on a locality"));
    }

    public boolean any() {
        return !traps.isEmpty();
    }

    public Pass pass() {
        return new Pass();
    }
}
