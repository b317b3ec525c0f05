package io.klaimflow.cli.commands;

/** Where requests to stop a run come from. */
public interface StopRequests {
    /** Does the work, and meanwhile answers a request by calling {@code stop} from another thread. */
    void during(Runnable stop, Runnable work);
}
