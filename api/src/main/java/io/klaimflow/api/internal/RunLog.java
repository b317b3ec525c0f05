package io.klaimflow.api.internal;

import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.trace.Message;
import io.klaimflow.runtime.protocol.trace.Observer;
import java.lang.System.Logger.Level;

/** Logs what the command would show on its terminal. */
record RunLog(String program) implements Observer {
    private static final System.Logger LOG = System.getLogger("io.klaimflow");

    @Override
    public void message(Message message) {
        LOG.log(Level.valueOf(message.level().name()), program + ": " + message.text());
    }

    @Override
    public void committed(Flow flow, Stage stage, int tuples, int deadLetters) {
        if (deadLetters > 0) {
            LOG.log(
                    Level.WARNING,
                    program + ": " + deadLetters + (deadLetters == 1 ? " new dead letter" : " new dead letters"));
        }
    }

    void failed(Throwable failure) {
        LOG.log(Level.ERROR, program + " has failed", failure);
    }
}
