package io.klaimflow.kafka;

import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.BrokerNotAvailableException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.UnknownServerException;

/** What Kafka's exceptions mean. The telling one is often a cause of the one that is thrown. */
final class KafkaFailures {
    private static final Pattern INVALID_VALUE =
            Pattern.compile("(?s)Invalid value .* for configuration ([\\w.]+)(: .*)?");
    private static final int MAX_CHARS = 400;

    private KafkaFailures() {}

    /** The exception itself is not kept as the cause, since it may quote a secret. */
    static StoreException translate(KafkaSite site, RuntimeException failure) {
        if (isOfRights(failure)) {
            return new StoreException.Setup(site.address() + " refuses this client: " + explain(site, failure), null);
        } else if (has(failure, TimeoutException.class)) {
            return new StoreException.Outage(
                    site.address() + " does not answer in time (is it running, and is security.protocol right?)", null);
        } else if (isFenced(failure)) {
            return new StoreException.Outage(
                    site.address()
                            + " has ended a transaction that took too long, or that another copy of the program took over",
                    null);
        } else if (has(
                        failure,
                        RetriableException.class,
                        InterruptException.class,
                        OutOfOrderSequenceException.class,
                        UnknownServerException.class,
                        BrokerNotAvailableException.class)
                || isUnknownHost(failure)) {
            return new StoreException.Outage(site.address() + ": " + explain(site, failure), null);
        }
        return new StoreException.Setup(site.address() + ": " + explain(site, failure), null);
    }

    static boolean isOfRights(Throwable failure) {
        return has(failure, AuthenticationException.class, AuthorizationException.class);
    }

    /** The producer no longer has its transactional id. */
    static boolean isFenced(Throwable failure) {
        return has(
                failure,
                ApplicationRecoverableException.class,
                InvalidTxnStateException.class,
                TransactionAbortableException.class);
    }

    /** The fault is in some record, though not always in the one that it is reported for. */
    static boolean isOfARecord(Throwable failure) {
        return has(
                failure,
                RecordTooLargeException.class,
                RecordBatchTooLargeException.class,
                InvalidRecordException.class);
    }

    /** Kafka calls it a mistake in the configuration, but name servers have outages too. */
    private static boolean isUnknownHost(Throwable failure) {
        return chain(failure)
                .anyMatch(link -> link instanceof ConfigException
                        && String.valueOf(link.getMessage()).startsWith("No resolvable bootstrap"));
    }

    static boolean has(Throwable failure, Class<?>... kinds) {
        return chain(failure).anyMatch(link -> Stream.of(kinds).anyMatch(kind -> kind.isInstance(link)));
    }

    /** One line, with no property's value but the name of a file or a class. */
    static String explain(KafkaSite site, Throwable failure) {
        if (chain(failure).flatMap(link -> Stream.of(link.getStackTrace())).anyMatch(frame -> frame.getClassName()
                .endsWith(".security.JaasConfig"))) {
            // Its parser quotes the word that it stumbled on.
            return site.key("sasl.jaas.config")
                    + " must have the form: CLASS required username=\"...\" password=\"...\";";
        }
        List<String> texts = new ArrayList<>();
        for (Throwable link : chain(failure).toList()) {
            String text = Objects.requireNonNullElse(
                    link.getMessage(), link.getClass().getSimpleName());
            // These say only which client failed.
            boolean wrapper = link.getCause() != null
                    && (text.equals(link.getCause().toString())
                            || text.matches("Failed to (create|construct) .*|Cannot execute transactional .*"));
            if (!wrapper && texts.stream().noneMatch(earlier -> earlier.contains(text))) {
                texts.add(withoutValue(site, text));
            }
        }
        String line = String.join(": ", texts);
        for (Map.Entry<String, String> property : site.properties().entrySet()) {
            if (property.getKey().matches("(?i).*(password|secret|token|key|jaas\\.config)")
                    && !property.getValue().isBlank()) {
                line = line.replace(property.getValue(), "***");
            }
        }
        return Terminals.harmless(Values.clip(line, MAX_CHARS));
    }

    private static String withoutValue(KafkaSite site, String text) {
        Matcher invalid = INVALID_VALUE.matcher(text);
        return invalid.matches()
                ? site.key(invalid.group(1)) + " is not valid" + Objects.requireNonNullElse(invalid.group(2), "")
                : text;
    }

    private static Stream<Throwable> chain(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }
}
