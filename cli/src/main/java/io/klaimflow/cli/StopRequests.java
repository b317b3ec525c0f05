package io.klaimflow.cli;

/** Where requests to stop a run come from. */
interface StopRequests {
    /** Does the work, and meanwhile answers a request by calling {@code stop} from another thread. */
    void during(Runnable stop, Runnable work);
}
