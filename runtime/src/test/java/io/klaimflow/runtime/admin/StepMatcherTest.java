package io.klaimflow.runtime.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.program.ProgramText;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these programs a {@code ^} stands before the action that is looked for, and before its counterpart. */
class StepMatcherTest {
    private static final String DECLARATIONS = "newloc(a : sql). newloc(b : sql). newloc(c : sql).\n";

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            in(!x)@a. ^out(1 / x)@b                   => /* new */ in( !x )@a .  ^out(1/x /* why */) @b
            in(!x)@a. ^out(1 / x)@b                   => in(!x)@a. ^out(1 / (x + 1))@b
            in(!x)@a. ^out(1 / x)@b                   => in(!x)@a. ^out(x)@c
            in(!x)@a. ^out(1 / x)@b                   => in(!x:int)@a. out(x)@c. ^out(x)@b. out(0)@c
            in(!x)@a. out(x)@c. ^let(y = 1 / x). Nil  => in(!x)@a. ^let(y = x). out(y)@b
            in(!x)@a. ^out(1 / x)@b                   => in(!z)@c. out(z)@b | in(!x)@a. ^out(x)@b
            in(!x)@a. out(x)@b. ^out(x)@b. out(x)@b   => out(1)@c | in(!x)@a. out(x)@b. ^out(x)@b. out(x)@b
            in(!x)@a. out(x)@b. ^out(1 / x)@b         => in(!x)@a. out(x)@b. ^out(x + 1)@b
            in(!x)@a. ^out(1 / x)@b                   => in(!x)@a. if x != 0 then ^out(1 / x)@b else out(0)@b
            ^out(1 / 0)@b                             => ^out(1)@b
            proc P(x) { ^out(1 / x)@b } P(0)          => proc Q() { out(1)@b } proc P(x) { ^out(x)@b } P(0)
            in(!x)@a. ^atomic { out(1 / x)@b }        => in(!x)@a. ^atomic { out(x)@b. out(x)@c }
            in(!x)@a. atomic { eval(^out(1 / x)@b)@c } => in(!x)@a. atomic { eval(^out(x)@b)@c }
            """)
    void findsTheSameAction(String old, String edited) {
        assertThat(find(old, edited)).isEqualTo(marked(edited).step().index());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            in(!x)@a. ^out(1 / x)@b                  => in(!x)@c. out(1 / x)@b                       => is gone
            in(!x)@a. ^out(1 / x)@b                  => in(!x, 1)@a. out(x)@b | in(!x, 2)@a. out(x)@b => told from another
            in(!x)@a. ^out(1 / x)@b. out(x)@c        => in(!x)@a. out(x)@c                           => is gone
            in(!x)@a. ^out(1 / x)@b                  => in(!x)@a. out(x)@b. out(x + 1)@b             => told from another
            in(!x)@a. out(x)@b. ^out(x)@b            => in(!x)@a. out(x)@b                           => told from another
            in(!x)@a. ^out(1 / x)@b                  => in(!x)@a. let(y = x)                         => is gone
            proc P(x) { ^out(1 / x)@b } P(0)         => proc P(x, y) { out(1 / x)@b } P(0, 0)        => no proc P
            in(!x)@a. ^out(1 / x)@b                  => in(!x)@a. atomic { out(1 / x)@b }            => inside an atomic
            in(!x)@a. out(x)@c. ^out(1 / x)@b        => in(!x)@a. out(1 / x)@b. out(x)@c             => happen twice
            in(!x)@a. ^out(1 / x)@b. out(x)@c        => in(!x)@a. out(x)@c. out(1 / x)@b             => never happen
            """)
    void refusesWhenInDoubt(String old, String edited, String reason) {
        assertThatThrownBy(() -> find(old, edited)).isInstanceOf(Refusal.class).hasMessageContaining(reason);
    }

    @Test
    void keepsOnlyTheBindingsOfTheNewScope() {
        Instance moved = move("in(!x, !y)@a. ^out(1 / x)@b", "in(!x, _)@a. out(x)@b");

        assertThat(moved.bindings()).isEqualTo(Map.of("x", Value.Num.of(0)));
        assertThat(moved.state).isEqualTo(InstanceState.Ready.INSTANCE);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            in(!x)@a. ^out(1 / x)@b                  => in(!x)@a. let(d = x + 1). out(1 / d)@b => has no value
            in(!x)@a. for(x = [x]) { ^out(1 / x)@b } => in(!x)@a. out(1 / x)@b                 => loops around
            in(!x)@a. let(x = x). ^out(1 / x)@b      => in(!x)@a. if x > 0 then let(x = x). out(1 / x)@b => again
            """)
    void refusesWhatDoesNotFit(String old, String edited, String reason) {
        assertThatThrownBy(() -> move(old, edited)).isInstanceOf(Refusal.class).hasMessageContaining(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            in(!x)@a. ^out(1 / x)@b                  => in(!x)@a. ^if x > 9 then out(1 / x)@b
            in(!x)@a. ^out(1 / x)@b                  => in(!x)@a. if ^readp(x)@c then Nil else out(1 / x)@b
            in(!x)@a. if x < 5 then ^out(1 / x)@b    => in(!x)@a. ^if x < 0 then out(1 / x)@b
            in(!x)@a. if x < 5 then ^out(1 / x)@b    => in(!x)@a. ^if x < 5 then Nil else out(1 / x)@b
            in(!x)@a. if x < 5 then ^out(1 / x)@b    => in(!x)@a. if x < 5 then ^if x > 0 then out(1 / x)@b
            in(!x)@a. if x < 5 then ^out(1 / x)@b    => in(!x)@a. if x < 5 then ^out(x)@b
            in(!x)@a. out(x)@c. ^out(1 / x)@b        => in(!x)@a. if x > 9 then out(x)@c. ^out(1 / x)@b
            in(!x)@a. ^out(1 / x)@b                  => in(!x)@a. { if x > 9 then let(y = 1) }. ^out(1 / x)@b
            """)
    void goesOnAtAConditionThatIsNewSinceTheLastEffect(String old, String edited) {
        assertThat(move(old, edited).step.position())
                .isEqualTo(marked(edited).step().position());
    }

    /** The instance has evaluated its step, and all its names are 0. */
    private static Instance move(String old, String edited) {
        Marked from = marked(old);
        Instance dead =
                Instance.start(ProgramText.of(from.program()), from.step().index());
        from.step().scope().bindings().forEach(binding -> dead.frame[binding.slot()] = Value.Num.of(0));
        dead.state = new InstanceState.Evaluated(List.of(Value.NULL));
        Program program = Klaim.load(DECLARATIONS + edited.replace("^", ""));
        return StepMatcher.find(from.program(), from.step(), program).move(dead, ProgramText.of(program), false);
    }

    private static int find(String old, String edited) {
        Marked from = marked(old);
        return StepMatcher.find(from.program(), from.step(), Klaim.load(DECLARATIONS + edited.replace("^", "")))
                .step()
                .index();
    }

    private record Marked(Program program, Step step) {}

    private static Marked marked(String process) {
        String text = DECLARATIONS + process;
        Program program = Klaim.load(text.replace("^", ""));
        return new Marked(program, ProgramText.of(program).at(text.indexOf('^')));
    }
}
