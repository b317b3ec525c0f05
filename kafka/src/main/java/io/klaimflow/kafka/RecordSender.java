package io.klaimflow.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Sends the records of one transaction, and waits for the brokers' answers.
 *
 * <p>Kafka's client reports that a record is too large only if it is alone in its batch. A batch of several it splits and sends
 * again, and that never ends if a large record has a tiny neighbour. So large records are sent alone, and since we may have no
 * right to ask the topic what is large, the client is watched for splitting.
 */
final class RecordSender {
    /** The brokers refuse batches for their size. The producer has been closed. */
    static final class BatchesTooLarge extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private BatchesTooLarge() {
            super(null, null, false, false);
        }
    }

    private static final int WATCH_MILLIS = 100;

    private final KafkaProducer<byte[], byte[]> producer;
    private final int batchBytes;
    private final List<Future<?>> receipts = new ArrayList<>();
    private int answered;

    /** @param batchBytes a larger record is sent alone */
    RecordSender(KafkaProducer<byte[], byte[]> producer, int batchBytes) {
        this.producer = producer;
        this.batchBytes = batchBytes;
    }

    void send(List<ProducerRecord<byte[], byte[]>> records) {
        try {
            boolean lastIsLarge = false;
            for (ProducerRecord<byte[], byte[]> record : records) {
                boolean isLarge = RecordLimits.bytes(record) > batchBytes;
                if (isLarge || lastIsLarge) {
                    awaitAnswers();
                }
                lastIsLarge = isLarge;
                Future<?> receipt = producer.send(record);
                receipts.add(receipt);
                // A send that has waited in vain for a broker says so in its receipt, and each further one would wait
                // as long.
                if (receipt.isDone()) {
                    BrokerAdmin.await(receipt);
                }
            }
            awaitAnswers();
        } catch (KafkaException failure) {
            flush();
            throw refusal().orElse(failure);
        }
    }

    private void awaitAnswers() {
        flush();
        for (; answered < receipts.size(); answered++) {
            BrokerAdmin.await(receipts.get(answered));
        }
    }

    /** The client's own has no time limit, so it gets a thread. That ends when the producer is closed. */
    private void flush() {
        Thread flusher = new Thread(new FutureTask<>(producer::flush, this), "klaim-kafka-flush");
        flusher.setDaemon(true);
        flusher.start();
        boolean flushed = false;
        while (!flushed) {
            try {
                flusher.join(WATCH_MILLIS);
            } catch (InterruptedException interrupted) {
                throw new InterruptException(interrupted);
            }
            flushed = !flusher.isAlive();
            if (hasSplit()) {
                producer.close(Duration.ZERO);
                throw new BatchesTooLarge();
            }
        }
    }

    private boolean hasSplit() {
        return producer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("batch-split-total"))
                .anyMatch(metric -> ((Number) metric.metricValue()).longValue() > 0);
    }

    /** The neighbours of an invalid record fail with an exception of no particular class. */
    private Optional<KafkaException> refusal() {
        for (Future<?> receipt : receipts) {
            try {
                BrokerAdmin.await(receipt);
            } catch (KafkaException failure) {
                if (KafkaFailures.isOfARecord(failure)) {
                    return Optional.of(failure);
                }
            }
        }
        return Optional.empty();
    }
}
