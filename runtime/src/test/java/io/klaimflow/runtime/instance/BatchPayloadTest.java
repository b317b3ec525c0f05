package io.klaimflow.runtime.instance;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchPayloadTest {
    private final ProgramText text = ProgramText.of(Klaim.load("newloc(a : sql). in(!n, !list)@a. out(n, list)@a"));
    private final Value large = Value.Seq.of(
            IntStream.range(0, 10_000).<Value>mapToObj(Value.Num::of).toList());

    private static SharedValues noStoredValues() {
        return new SharedValues(new ValueCache(), hash -> Optional.empty());
    }

    private Instance afterTheTrigger(int n, Value list) {
        Instance instance = Instance.start(text, text.triggerHeads().get(0).index());
        Op.Await head = (Op.Await) instance.step.op();
        instance.bind(head.template(), List.of(Value.Num.of(n), list));
        instance.moveTo(head.next());
        return instance;
    }

    @Test
    void instancesComeBackInOrderWithTheirBindingsAndKeys() {
        List<Instance> sent = List.of(
                afterTheTrigger(1, Value.NULL), afterTheTrigger(2, large), afterTheTrigger(3, new Value.Str("a\nb")));
        sent.get(1).id = 9;
        sent.get(1).parent = Parent.ofKey("a", "2", 9);

        List<Instance> received = BatchPayload.decode(
                        BatchPayload.encode(sent, noStoredValues(), hash -> false),
                        new ProgramTexts(List.of(text)),
                        noStoredValues())
                .instances();

        assertThat(received)
                .extracting(Instance::bindings)
                .isEqualTo(sent.stream().map(Instance::bindings).toList());
        assertThat(received).extracting(instance -> instance.parent).containsExactly(null, sent.get(1).parent, null);
    }

    @Test
    void aLargeValueTravelsOnceHoweverManyShareIt() {
        List<Instance> sent =
                IntStream.range(0, 100).mapToObj(n -> afterTheTrigger(n, large)).toList();

        assertThat(BatchPayload.encode(sent, noStoredValues(), hash -> false))
                .hasSizeBetween((int) large.weight(), 2 * (int) large.weight());
    }
}
