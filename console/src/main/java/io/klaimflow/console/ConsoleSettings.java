package io.klaimflow.console;

import io.klaimflow.runtime.error.Refusal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the console listens, and who may use it.
 *
 * @param port 0 for any free one
 * @param names further host names by which it is reached
 * @param token the user's own, which also guards the metrics; if it is null, the console makes one
 */
public record ConsoleSettings(
        String host, int port, List<String> names, @Nullable String token) {
    public static final String TOKEN_VARIABLE = "KLAIM_CONSOLE_TOKEN";
    private static final int SHORTEST_TOKEN = 16;

    /** @throws Refusal if others could reach it without a token */
    InetSocketAddress socket() {
        InetAddress address;
        try {
            address = InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new Refusal("the console cannot listen on '" + host + "': there is no such host");
        }
        if (token == null && (!address.isLoopbackAddress() || !names.isEmpty())) {
            throw new Refusal("a console that other machines can reach needs a token; set " + TOKEN_VARIABLE
                    + " to a secret of " + SHORTEST_TOKEN + " characters or more");
        }
        if (token != null && !token.matches("[!-~]{" + SHORTEST_TOKEN + ",}")) {
            throw new Refusal(TOKEN_VARIABLE + " needs " + SHORTEST_TOKEN + " or more ASCII characters, and no spaces");
        }
        return new InetSocketAddress(address, port);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
