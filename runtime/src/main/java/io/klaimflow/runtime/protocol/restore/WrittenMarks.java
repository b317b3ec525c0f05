package io.klaimflow.runtime.protocol.restore;

import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.store.Store;
import java.util.Optional;

/**
 * The default store's note that a program has written marks for a topic, and where. Without it, marks that are lost would look
 * like those of a writer that has published nothing, and its batches in flight would be published again.
 */
public record WrittenMarks(String program, Store store, String locality, Topic topic) {
    private static final String EFFECTS = "the records of batches in flight may be repeated";

    public static WrittenMarks of(Deployment deployment, String locality) {
        return new WrittenMarks(
                deployment.plan().program(),
                deployment.store(Sites.DEFAULT),
                locality,
                deployment.endpoints().topic(locality));
    }

    /** Format 1 kept no such note. There, a stage whose last batch had tuples for its topic shows the same. */
    public static void infer(Lane lane) {
        Deployment deployment = lane.deployment();
        for (Stage stage : lane.flow().stages()) {
            String locality = stage.topic();
            if (locality != null
                    && deployment.endpoints().topics().containsKey(locality)
                    && deployment
                            .store(stage)
                            .read(transaction -> transaction.ledger().progress(lane.stream(), stage.id()))
                            .filter(row -> row.total() > 0)
                            .isPresent()) {
                WrittenMarks marks = of(deployment, locality);
                if (marks.noted().isEmpty()) {
                    marks.note(Topic.UNKNOWN_MARKS);
                }
            }
        }
    }

    /** Makes the topic ready, unless it has lost marks. Gives the id of their place. */
    public String prepare() {
        noted().ifPresent(this::require);
        return topic.prepareToPublish();
    }

    /** Call it before the first mark is written, since a crash may follow that at once. */
    public void note(String marksId) {
        if (!noted().equals(Optional.of(marksId))) {
            store.execute(transaction -> {
                transaction.catalog().createCursor(program, cursor(), marksId);
                transaction.catalog().moveCursor(program, cursor(), marksId);
            });
        }
    }

    /** Stops the run if the marks in that place are lost. */
    public void require(String marksId) {
        topic.marksLoss(marksId).ifPresent(loss -> {
            throw new RunFailure(topic.address() + " has lost the progress of " + program + ": " + loss
                    + ". Go on with `klaim accept-gap PROGRAM`, and then " + EFFECTS);
        });
    }

    /** Starts anew if marks are lost, and says what may come of that. */
    public Optional<String> acceptLoss() {
        Optional<String> loss = noted().flatMap(topic::marksLoss);
        if (loss.isPresent()) {
            note(topic.prepareToPublish());
        }
        return loss.map(finding -> topic.address() + ": " + finding + ", so " + EFFECTS);
    }

    private Optional<String> noted() {
        return store.read(transaction -> transaction.catalog().cursor(program, cursor()));
    }

    /** No locality has a space in its name. */
    private String cursor() {
        return "marks of " + locality;
    }
}
