package io.klaimflow.api.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.api.Service;
import io.klaimflow.api.Tuple;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Service.Call;
import io.klaimflow.runtime.site.Service.Outcome;
import io.klaimflow.runtime.site.Service.Reach;
import io.klaimflow.runtime.site.Service.Rejection;
import io.klaimflow.runtime.site.Service.Reply;
import io.klaimflow.runtime.site.Service.Setback;
import io.klaimflow.runtime.site.SiteSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JavaConnectorTest {
    private static final ClassLoader CLASSES = JavaConnectorTest.class.getClassLoader();

    public static final class Broken implements Service {
        public Broken() {
            throw new IllegalStateException("no licence");
        }

        @Override
        public Tuple call(Tuple request, String key) {
            return request;
        }
    }

    public abstract static class Unfinished implements Service {}

    private static Outcome outcomeOf(Service service, String timeout) {
        try (JavaService java = new JavaService(
                "java", new SiteSettings("s", Map.of("timeout", new Value.Str(timeout)), ""), CLASSES, () -> service)) {
            return java.call(new Call("k", true, Json.parseTuple("[2, null]"))).join();
        }
    }

    private static Outcome outcomeOfThrowing(Exception thrown) {
        return outcomeOf(
                (request, key) -> {
                    throw thrown;
                },
                "1m");
    }

    @Test
    void requestAndReplyAreTuples() {
        assertThat(outcomeOf((request, key) -> Tuple.of(key, request.number(0).pow(3), request.get(1)), "1m"))
                .isEqualTo(new Reply(Json.parseTuple("[\"k\", 8, null]"), true));
    }

    @Test
    void whatIsThrownSaysWhetherToTryAgain() {
        assertThat(outcomeOfThrowing(new Service.Retry("busy", Duration.ofSeconds(3))))
                .isEqualTo(new Setback("busy", Reach.ANSWERED, Duration.ofSeconds(3)));
        assertThat(outcomeOfThrowing(new Service.Fail("no\0\ud800"))).isEqualTo(new Rejection("no\uFFFD\uFFFD", false));
        assertThat(outcomeOfThrowing(new IOException("disk")))
                .isEqualTo(new Setback("java.io.IOException: disk", Reach.UNKNOWN, Duration.ZERO));
        assertThat(outcomeOf((request, key) -> null, "1m")).isInstanceOf(Rejection.class);
    }

    @Test
    void anAttemptEndsAtTheTimeoutEvenIfItIgnoresInterrupts() {
        CompletableFuture<Tuple> never = new CompletableFuture<>();
        assertThat(outcomeOf((request, key) -> never.join(), "50ms"))
                .isEqualTo(new Setback("no reply within the timeout of 50ms", Reach.UNKNOWN, Duration.ZERO));
        never.complete(Tuple.of(1));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      com.example.None => is not found; give its jar or folder with --classpath
      java.lang.String => does not implement io.klaimflow.api.Service
      io.klaimflow.api.internal.JavaConnectorTest$Unfinished => must be public and not abstract
      io.klaimflow.api.internal.JavaConnectorTest$Broken     => failed to start: java.lang.IllegalStateException: no licence
      """)
    void anUnfitClassIsRefusedOnlyWhenItIsNeeded(String name, String message) {
        try (JavaService service = new JavaConnector().service(SiteSettings.of("s", "java:" + name), CLASSES)) {
            assertThatThrownBy(service::prepare).isInstanceOf(Refusal.class).hasMessageContainingAll(name, message);
        }
    }
}
