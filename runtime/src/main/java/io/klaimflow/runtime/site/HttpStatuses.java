package io.klaimflow.runtime.site;

import io.klaimflow.lang.value.Value;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What the status of an HTTP reply means for its call. */
public record HttpStatuses(Set<Integer> retried) {
    /** 501 and 505 say that the service will never take such a request. */
    public static final HttpStatuses DEFAULT = new HttpStatuses(IntStream.range(400, 600)
            .filter(status -> status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505))
            .boxed()
            .collect(Collectors.toUnmodifiableSet()));

    private static final int CONFLICT = 409;
    private static final int LAST_STANDARD = 511;

    /**
     * @param retryAfter the pause that the reply asks for, if it has that header
     * @param answer the outcome if the status asks for no further attempt
     */
    public Service.Outcome outcome(int status, Optional<Duration> retryAfter, Service.Outcome answer) {
        if (status != CONFLICT && !retried.contains(status)) {
            return answer;
        }
        // The body is left out of the cause, since an error page may repeat the request's headers.
        Service.Setback setback = new Service.Setback(
                "status " + status,
                isFromGateway(status) ? Service.Reach.UNKNOWN : Service.Reach.ANSWERED,
                retryAfter.orElse(Duration.ZERO),
                answer instanceof Service.Reply reply ? reply.tuple() : List.of(Value.Num.of(status)));
        return retried.contains(status) || retryAfter.isPresent() ? setback : new Service.Conflict(answer, setback);
    }

    /** Whether it is a gateway's failure that the site does not retry. */
    public static boolean leavesDoubt(List<Value> reply) {
        return reply.size() == 2
                && reply.get(0) instanceof Value.Num status
                && isFromGateway(status.value().intValue());
    }

    /** A gateway does not know what the service behind it did. The statuses beyond the standard's, such as 524, are gateways' own. */
    private static boolean isFromGateway(int status) {
        return status == 502 || status == 504 || status > LAST_STANDARD;
    }
}
