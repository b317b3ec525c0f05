package io.klaimflow.lang.testing;

import io.klaimflow.lang.code.Program;
import java.util.List;
import java.util.Map;

/**
 * A program and its tests. All are compiled from one text, whose own file is the test file.
 *
 * @param standIns by the name of each locality that is outside the program's stores, or that only others write
 */
public record TestSuite(Program program, List<Case> cases, Map<String, StandIn> standIns) {
    /** A test puts a tuple into this space when it has ended. No program can spell the name. */
    public static final String ENDED = "test ended";

    private static final String REQUEST_ID = "request@";

    /** The name under which test code has the id of the request that it last took. With a space in it, it would end with its block. */
    static String requestId(String service) {
        return REQUEST_ID + service;
    }

    public static boolean isRequestId(String name) {
        return name.startsWith(REQUEST_ID);
    }

    /** @param code has the declarations of both files, and the test as its only process */
    public record Case(String name, int line, Program code) {}

    /**
     * The hidden spaces that test code has in place of a service or a topic.
     *
     * @param sent holds what the program has sent. A request comes behind an id, and a record always has its headers.
     * @param given holds what the test has put, behind the position of that {@code out}. A reply has its request's id in between.
     */
    public record StandIn(String sent, String given) {}
}
