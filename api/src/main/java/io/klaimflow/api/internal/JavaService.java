package io.klaimflow.api.internal;

import io.klaimflow.api.Service;
import io.klaimflow.api.Tuple;
import io.klaimflow.connectors.CallThreads;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.site.ServiceSettings;
import io.klaimflow.runtime.site.SiteSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A user's {@link Service}, as the runtime calls it. */
public final class JavaService implements io.klaimflow.runtime.site.Service {
    private final String address;
    private final Policy policy;
    private final CallThreads threads;
    private final Supplier<Service> maker;
    private @Nullable Service made;

    /** @param maker is asked once, and not by commands that call nothing */
    public JavaService(String address, SiteSettings site, ClassLoader classes, Supplier<Service> maker) {
        this.address = address;
        this.policy = ServiceSettings.policy(site);
        this.threads = new CallThreads(site, classes);
        this.maker = maker;
    }

    @Override
    public String address() {
        return address;
    }

    @Override
    public Policy policy() {
        return policy;
    }

    @Override
    public void prepare() {
        service();
    }

    @Override
    public void check(List<Value> request) {}

    @Override
    public CompletableFuture<Outcome> call(Call call) {
        String key = call.isKeyed() ? call.key() : null;
        return threads.start(
                () -> attempt(service(), key, call.request()),
                cause -> new Setback(cause, Reach.UNKNOWN, Duration.ZERO));
    }

    private static Outcome attempt(Service service, @Nullable String key, List<Value> request) {
        try {
            Tuple reply = service.call(Tuple.from(PlainValues.plain(request)), key);
            return reply == null
                    ? new Rejection("it returned null, not a tuple", true)
                    : new Reply(PlainValues.tuple(reply.fields()), true);
        } catch (Service.Retry retry) {
            return new Setback(CallThreads.cause(String.valueOf(retry.getMessage())), Reach.ANSWERED, retry.pause());
        } catch (Service.Fail fail) {
            return new Rejection(CallThreads.cause(String.valueOf(fail.getMessage())), false);
        } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            // A bug that one request brings out must not stop the whole run.
            return new Setback(CallThreads.cause(e.toString()), Reach.UNKNOWN, Duration.ZERO);
        }
    }

    private synchronized Service service() {
        if (made == null) {
            made = maker.get();
        }
        return made;
    }

    @Override
    public synchronized void close() {
        threads.close();
        Service closing = made;
        made = null;
        if (closing instanceof AutoCloseable resource) {
            try {
                resource.close();
            } catch (Exception e) {
                throw new RunFailure(address + " failed to close: " + CallThreads.cause(e.toString()), e);
            }
        }
    }
}
