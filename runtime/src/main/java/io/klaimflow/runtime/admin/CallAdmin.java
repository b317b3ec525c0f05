package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.history.HistoryRows;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SecretMask;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows the calls of services that are not over, brings their next attempts forward, and cancels them. */
public final class CallAdmin {
    private final Sites sites;
    private final InstanceReader reader = new InstanceReader();

    /**
     * Its secrets are masked.
     *
     * @param attempts those that have failed
     * @param nextMillis when it is next tried, by the store's clock; empty while an attempt is in flight
     */
    public record Entry(
            InstanceRef ref,
            String program,
            String service,
            String text,
            SourceLine line,
            String action,
            Map<String, Value> bindings,
            int attempts,
            @Nullable String lastError,
            OptionalLong nextMillis,
            @Nullable HistoryRef history) {}

    public CallAdmin(Sites sites) {
        this.sites = sites;
    }

    /** Site by site, oldest first. */
    public void list(InstanceFilter filter, Consumer<Entry> sink) {
        page(filter, InstanceRef.START, StoreAccess.ALL, sink);
    }

    /** A part of {@link #list}, which may be short. Gives the place to go on from, unless nothing follows. */
    public Optional<InstanceRef> page(InstanceFilter filter, InstanceRef after, int limit, Consumer<Entry> sink) {
        return each(filter, after, limit, (ref, call) -> sink.accept(entry(ref, call)));
    }

    public List<InstanceRef> refs(InstanceFilter filter) {
        List<InstanceRef> refs = new ArrayList<>();
        each(filter, InstanceRef.START, StoreAccess.ALL, (ref, call) -> refs.add(ref));
        return refs;
    }

    public Optional<Entry> get(InstanceRef ref) {
        return StoreAccess.at(sites, ref).read(tx -> tx.calls().get(ref.id())).map(call -> entry(ref, call));
    }

    public List<InstanceGroup> groups(String program, int most) {
        return InstanceGroup.of(
                sites, tx -> tx.calls().causes(program), most, ref -> get(ref).map(entry -> new InstanceGroup.Sample(
                        entry.line(), entry.action(), Objects.requireNonNullElse(entry.lastError(), ""))));
    }

    private Optional<InstanceRef> each(
            InstanceFilter filter, InstanceRef after, int limit, BiConsumer<InstanceRef, Calls.Listed> sink) {
        return StoreAccess.offer(
                sites,
                after,
                limit,
                (tx, last) -> tx.calls().list(last, StoreAccess.PAGE),
                call -> call.row().id(),
                (ref, call) -> {
                    StoredInstance stored = call.row().instance();
                    int line = reader.texts
                            .get(List.of(sites.open(ref.site(), false)), call.program(), stored.text())
                            .at(stored.position())
                            .line();
                    boolean wanted = filter.admits(call.program(), line)
                            && filter.admitsGroup(() ->
                                    InstanceGroup.id(stored, 0, Objects.requireNonNullElse(call.lastError(), "")));
                    if (wanted) {
                        sink.accept(ref, call);
                    }
                    return wanted;
                });
    }

    private Entry entry(InstanceRef ref, Calls.Listed call) {
        Store store = sites.open(ref.site(), false);
        Instance instance = reader.restore(store, call.program(), call.row().instance());
        SecretMask mask = instance.mask(sites.endpoints().secretFields());
        long now = store.read(Transaction::nowMillis);
        return new Entry(
                ref,
                call.program(),
                call.service(),
                instance.text.id(),
                instance.text.program().lineOf(instance.step),
                instance.step.source(),
                mask.bindings(),
                call.row().history().failures(),
                call.lastError() == null ? null : mask.text(call.lastError()),
                call.isInFlight(now)
                        ? OptionalLong.empty()
                        : OptionalLong.of(call.dueMillis() == Calls.ALERTED_MILLIS ? now : call.dueMillis()),
                instance.history);
    }

    /** Makes them due now. They keep their keys. */
    public ChangeResult retry(List<InstanceRef> refs) {
        return change(refs, (tx, call) -> {
            tx.calls().makeDue(call.row().id(), tx.nowMillis());
            HistoryRows.callRetried(tx, call.program(), call.row().instance());
        });
    }

    /** Turns them into dead letters, whose retry makes the same call again. */
    public ChangeResult cancel(List<InstanceRef> refs, long nowMillis) {
        return change(refs, (tx, call) -> {
            StoredInstance stored = call.row().instance();
            List<Long> ids = List.of(call.row().id());
            // Taking the lease shuts out a run whose own has ended.
            tx.calls().lease(ids, 0, Calls.State.DUE, 0);
            tx.calls().remove(ids, 0);
            DeadLetterAdmin.add(
                    tx,
                    call.program(),
                    stored,
                    reader.texts
                            .get(tx.catalog(), call.program(), stored.text())
                            .at(stored.position())
                            .line(),
                    "cancelled while calling " + call.service()
                            + (call.lastError() == null ? "" : ", last with: " + call.lastError()),
                    call.row().history().mayHaveActed(),
                    nowMillis);
        });
    }

    private ChangeResult change(List<InstanceRef> refs, BiConsumer<Transaction, Calls.Listed> change) {
        return ChangeResult.make(sites, refs, (tx, some) -> {
            Map<InstanceRef, String> refused = new LinkedHashMap<>();
            for (InstanceRef ref : some) {
                Calls.Listed call = tx.calls().get(ref.id()).orElse(null);
                if (call == null) {
                    refused.put(ref, "there is no such call; it may be over");
                } else if (call.isInFlight(tx.nowMillis())) {
                    refused.put(
                            ref, "an attempt is in flight; try again when it has ended, or pause the program first");
                } else {
                    change.accept(tx, call);
                }
            }
            return refused;
        });
    }
}
