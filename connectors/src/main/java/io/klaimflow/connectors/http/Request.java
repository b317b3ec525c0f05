package io.klaimflow.connectors.http;

import java.util.Map;
import java.util.TreeMap;

/**
 * What is sent.
 *
 * @param mustBePublic whether the host may only be reached at a public address
 * @param body is not sent with GET
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
record Request(String method, Url url, boolean mustBePublic, Map<String, String> headers, byte[] body) {
    static final String AUTHORIZATION = "Authorization";
    static final String PROXY_AUTHORIZATION = "Proxy-Authorization";

    Request withBearer(String token) {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(headers);
        all.put(AUTHORIZATION, "Bearer " + token);
        return new Request(method, url, mustBePublic, all, body);
    }

    @Override
    public String toString() {
        return method + " " + url;
    }
}
