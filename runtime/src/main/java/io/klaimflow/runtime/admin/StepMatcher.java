package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Region;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.lane.Environment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds a step again in an edited program. A wrong answer would repeat or skip effects, so any doubt is a {@link Refusal}
 * that says why.
 *
 * @param step the same action in the edited program
 * @param entry where an instance goes on: at that action, or at a new condition that stands before it
 */
record StepMatcher(Step step, Step entry) {
    static StepMatcher find(Program old, Step step, Program edited) {
        for (Program.Proc proc : old.procs()) {
            if (proc.entry() != Step.END && within(step, proc.entry(), proc.last())) {
                Program.Proc same = sameProc(proc, edited);
                return sameStep(
                        StepOutline.of(old, proc.entry(), proc.last()),
                        step,
                        StepOutline.of(edited, same.entry(), same.last()));
            }
        }
        Program.TopLevel process = old.processes().stream()
                .filter(candidate -> within(step, candidate.entry(), candidate.last()))
                .findFirst()
                .orElseThrow();
        Program.TopLevel same = sameProcess(old, process, edited);
        return sameStep(
                StepOutline.of(old, process.entry(), process.last()),
                step,
                StepOutline.of(edited, same.entry(), same.last()));
    }

    /**
     * The instance in the edited text, where it evaluates its arguments afresh.
     *
     * @param newKey whether a call of a service is made as a new one
     */
    Instance move(Instance dead, ProgramText edited, boolean newKey) {
        if (dead.state instanceof InstanceState.Forking) {
            throw new Refusal(quote(dead.step) + " has started some of its instances already");
        }
        if (!hiddenNames(dead.step).equals(hiddenNames(step))
                || !nesting(dead.text, dead.step, dead).equals(nesting(edited, entry, dead))) {
            throw new Refusal("the blocks or loops around " + quote(step) + " have changed");
        }
        Instance moved = Instance.start(edited, entry.index());
        moved.id = dead.id;
        moved.parent = dead.parent;
        Map<String, Value> bindings = dead.bindings();
        for (Scope.Binding binding : entry.scope().bindings()) {
            moved.frame[binding.slot()] = bindings.get(binding.name());
            if (moved.frame[binding.slot()] == null && binding.slot() != Scope.SELF_SLOT && !binding.hidden()) {
                throw new Refusal("'" + binding.name() + "' is bound at " + quote(entry)
                        + " of the edited program, but the instance has no value for it");
            }
        }
        if (dead.state instanceof InstanceState.Claimed claimed) {
            if (!edited.triggerHeads().contains(step)
                    || !Triggers.takes(edited, step, claimed.operands(), Environment.real())) {
                throw new Refusal(quote(step) + " of the edited program does not match the instance's tuple");
            }
            moved.state = claimed;
        } else if (dead.state instanceof InstanceState.Joined) {
            if (entry.index() != step.index()
                    || !(step.op() instanceof Op.Join join)
                    || (join.guard() == null) != (((Op.Join) dead.step.op()).guard() == null)) {
                throw new Refusal(quote(dead.step) + " has run already, and the edit has changed what leads into it");
            }
            moved.state = dead.state;
        } else if (dead.state instanceof InstanceState.CallState && !newKey) {
            requireSameCall(dead, edited);
            moved.state = dead.state;
        }
        return moved;
    }

    private void requireSameCall(Instance dead, ProgramText edited) {
        if (!StepOutline.wording(dead.step).equals(StepOutline.wording(step))
                || edited.destination(step, Locality.Service.class).isEmpty()) {
            throw new Refusal(
                    "the call at line " + step.line() + " has been edited, so it cannot keep its key; add --new-key");
        }
        if (entry.index() != step.index()) {
            throw new Refusal("the call at line " + step.line() + " now stands under " + quote(entry)
                    + ". To test that, and then make the call as a new one, add --new-key");
        }
    }

    /**
     * What an instance at the step is in the middle of, innermost first: blocks that wait for it, loops over matches, and under a
     * guard catches. A loop's condition may change, since each visit tests it.
     */
    private static List<String> nesting(ProgramText text, Step step, Instance dead) {
        List<String> around = new ArrayList<>();
        if (step.op() instanceof Op.Scan && dead.bindings().containsKey("scan cursor")) {
            around.add(matchesOf(step));
        }
        for (Step at = step; ; at = text.step(at.block())) {
            for (Region region = at.region();
                    region != null;
                    region = text.step(region.owner()).region()) {
                Step owner = text.step(region.owner());
                if (owner.op() instanceof Op.Scan) {
                    around.add(matchesOf(owner));
                } else if (dead.nesting().guard() != null) {
                    around.add("catch");
                }
            }
            if (at.block() == Step.END) {
                return around;
            } else if (text.step(at.block()).op() instanceof Op.Join join && !join.isTail()) {
                around.add(join.guard() == null ? "block" : "try");
            }
        }
    }

    private static String matchesOf(Step loop) {
        List<String> words = StepOutline.wording(loop);
        return String.join(" ", words.subList(0, words.indexOf("@") + 2));
    }

    private static Set<String> hiddenNames(Step step) {
        return step.scope().bindings().stream()
                .filter(Scope.Binding::hidden)
                .map(Scope.Binding::name)
                .collect(Collectors.toSet());
    }

    private static Program.Proc sameProc(Program.Proc proc, Program edited) {
        return edited.procs().stream()
                .filter(other -> other.name().equals(proc.name())
                        && other.slots().size() == proc.slots().size())
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        "the edited program has no proc " + proc.name() + " with the same number of parameters"));
    }

    private static Program.TopLevel sameProcess(Program old, Program.TopLevel process, Program edited) {
        Optional<Program.TopLevel> unchanged =
                StepOutline.sole(process, old.processes(), edited.processes(), Program.TopLevel::id);
        if (unchanged.isPresent()) {
            return unchanged.get();
        }
        Step head = old.steps().get(process.entry());
        List<Step> peers = changedHeads(old, edited, process.trigger());
        List<Step> candidates = changedHeads(edited, old, process.trigger());
        Step same = StepOutline.sole(head, peers, candidates, StepOutline::wording)
                .or(() -> StepOutline.sole(head, peers, candidates, StepOutline::role))
                .or(() -> process.trigger() ? Optional.empty() : StepOutline.sole(head, peers, candidates, any -> true))
                .orElseThrow(() -> new Refusal("the process that began with " + quote(head)
                        + " is gone from the edited program, or cannot be told from another"));
        return edited.processes().stream()
                .filter(candidate -> candidate.entry() == same.index())
                .findFirst()
                .orElseThrow();
    }

    /** The first steps of the program's triggers, or of its other processes, that the other program does not have. */
    private static List<Step> changedHeads(Program program, Program other, boolean triggers) {
        Set<String> shared =
                other.processes().stream().map(Program.TopLevel::id).collect(Collectors.toSet());
        return program.processes().stream()
                .filter(process -> process.trigger() == triggers && !shared.contains(process.id()))
                .map(process -> program.steps().get(process.entry()))
                .toList();
    }

    private static StepMatcher sameStep(StepOutline old, Step step, StepOutline edited) {
        Step same = old.twin(step, edited)
                .or(() -> betweenTwins(old, step, edited))
                .orElseThrow(() -> new Refusal(
                        quote(step) + " is gone from the edited program, or cannot be told from another action"));
        for (Step other : edited.steps()) {
            if (other.op() instanceof Op.Atomic atomic
                    && within(same, other.index() + 1, atomic.last())
                    && !inEval(edited, other, same)) {
                throw new Refusal(quote(same) + " is now inside an atomic block, which cannot be entered halfway");
            }
        }
        refuseReordering(old, step, edited, same);
        return new StepMatcher(same, entry(old, step, edited, same));
    }

    /**
     * The first condition that the edit has put between the instance's last effect and the action, or else the action. The
     * instance goes back to it only if nothing but tests lie between, since anything else would be done twice.
     */
    private static Step entry(StepOutline old, Step step, StepOutline edited, Step same) {
        Set<List<Object>> tested = new HashSet<>();
        old.steps().forEach(other -> old.decides(other, step)
                .ifPresent(way -> tested.add(List.of(StepOutline.wording(other), way))));
        List<Step> sinceEffect = edited.sinceLastEffect(same);
        Step first = sinceEffect.stream()
                .filter(other -> edited.decides(other, same)
                        .filter(way -> !tested.contains(List.of(StepOutline.wording(other), way)))
                        .isPresent())
                .findFirst()
                .orElse(same);
        for (Step between : sinceEffect) {
            boolean onlyLooks = between.op() instanceof Compute.Branch
                    || (between.op() instanceof Op.Lookup lookup
                            && !lookup.changes()
                            && lookup.template().formals().isEmpty());
            if (first.index() < same.index() && between.index() >= first.index() && !onlyLooks) {
                throw new Refusal(quote(same) + " now stands under " + quote(first)
                        + ", which cannot be tested without doing " + quote(between) + " again");
            }
        }
        return first;
    }

    /** Whether the step is in the body of an {@code eval} of the block, and so no part of the block. */
    private static boolean inEval(StepOutline outline, Step block, Step step) {
        return outline.steps().subList(outline.offset(block), outline.offset(step)).stream()
                .anyMatch(other -> other.op() instanceof Op.Eval eval
                        && eval.body() != Step.END
                        && (eval.body() == step.index()
                                || outline.after(outline.step(eval.body())).get(step.index())));
    }

    /** Looks for an edited or repeated action between its nearest neighbours that are in both texts. */
    private static Optional<Step> betweenTwins(StepOutline old, Step step, StepOutline edited) {
        int oldFrom = old.offset(step);
        while (oldFrom > 0 && old.twin(old.steps().get(oldFrom - 1), edited).isEmpty()) {
            oldFrom--;
        }
        int oldTo = old.offset(step) + 1;
        while (oldTo < old.steps().size()
                && old.twin(old.steps().get(oldTo), edited).isEmpty()) {
            oldTo++;
        }
        int from = oldFrom == 0 ? 0 : twinOffset(old, oldFrom - 1, edited) + 1;
        int to = oldTo == old.steps().size() ? edited.steps().size() : twinOffset(old, oldTo, edited);
        if (from >= to) {
            return Optional.empty();
        }
        List<Step> peers = old.steps().subList(oldFrom, oldTo);
        List<Step> candidates = edited.steps().subList(from, to);
        int own = old.offset(step) - oldFrom;
        boolean aligned = peers.size() == candidates.size()
                && IntStream.range(0, peers.size())
                        .allMatch(i -> i == own
                                ? StepOutline.verb(step).equals(StepOutline.verb(candidates.get(i)))
                                : StepOutline.wording(peers.get(i)).equals(StepOutline.wording(candidates.get(i))));
        Optional<Step> found = aligned
                ? Optional.of(candidates.get(own))
                : StepOutline.sole(step, peers, candidates, StepOutline::role);
        // What merely moved here from elsewhere is another action.
        return found.filter(candidate -> edited.twin(candidate, old).isEmpty());
    }

    private static int twinOffset(StepOutline old, int offset, StepOutline edited) {
        return edited.offset(old.twin(old.steps().get(offset), edited).orElseThrow());
    }

    private static void refuseReordering(StepOutline old, Step step, StepOutline edited, Step same) {
        BitSet wasAhead = old.after(step);
        BitSet isAhead = edited.after(same);
        for (Step other : old.steps()) {
            if (other.index() == step.index() || !(other.op() instanceof Op.Located || other.op() instanceof Op.Eval)) {
                continue;
            }
            old.twin(other, edited).ifPresent(moved -> {
                boolean ahead = wasAhead.get(other.index());
                if (!ahead && isAhead.get(moved.index()) && old.after(other).get(step.index())) {
                    throw new Refusal(quote(moved) + " has moved behind the failed action, and would happen twice");
                }
                if (ahead && !isAhead.get(moved.index()) && edited.after(moved).get(same.index())) {
                    throw new Refusal(quote(moved) + " has moved before the failed action, and would never happen");
                }
            });
        }
    }

    private static boolean within(Step step, int first, int last) {
        return first <= step.index() && step.index() <= last;
    }

    private static String quote(Step step) {
        return "`" + step.source() + "` (line " + step.line() + ")";
    }
}
