package io.klaimflow.connectors.http;

import io.klaimflow.connectors.Bodies;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.HttpStatuses;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.SiteSettings;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** What a response means for its call. */
record Replies(int maxBytes, HttpStatuses statuses) {
    static final String MAX_REPLY = "max_reply";
    private static final String RETRY_ON = "retry_on";
    static final List<String> KEYS = List.of(MAX_REPLY, RETRY_ON);

    static Replies of(SiteSettings site) {
        int bytes = site.size(MAX_REPLY).orElse(Limits.MAX_VALUE_BYTES);
        HttpStatuses statuses = site.list(RETRY_ON, "[2-5][0-9][0-9]", "a list of statuses, as in [429, 503]")
                .map(list ->
                        new HttpStatuses(list.stream().map(Integer::valueOf).collect(Collectors.toSet())))
                .orElse(HttpStatuses.DEFAULT);
        return new Replies(bytes, statuses);
    }

    /** @param censor gets the body, which may repeat the request's credentials, and whether it tells of success */
    Service.Outcome outcome(Response response, BiFunction<String, Boolean, String> censor) {
        Service.Outcome answer;
        try {
            String text = censor.apply(response.text(), response.isSuccess());
            List<Value> tuple = List.of(Value.Num.of(response.status()), Bodies.value(text));
            Limits.checkTuple(tuple);
            answer = new Service.Reply(tuple, response.isSuccess());
        } catch (Failure unusable) {
            answer = new Service.Rejection(
                    "it answered with status " + response.status() + ", but the body cannot be used: "
                            + unusable.reason(),
                    true);
        }
        return byStatus(response, answer);
    }

    /** @param answer the outcome if the status asks for no further attempt */
    Service.Outcome byStatus(Response response, Service.Outcome answer) {
        return statuses.outcome(response.status(), RetryAfter.pause(response.headers(), Instant.now()), answer);
    }
}
