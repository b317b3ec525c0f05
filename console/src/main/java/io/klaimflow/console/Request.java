package io.klaimflow.console;

import com.sun.net.httpserver.HttpExchange;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.runtime.error.Refusal;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the parts of a request, and names the one that is wrong. */
record Request(HttpExchange exchange) {

    String method() {
        return exchange.getRequestMethod();
    }

    String path() {
        return String.valueOf(exchange.getRequestURI().getRawPath());
    }

    Optional<String> header(String name) {
        return Optional.ofNullable(exchange.getRequestHeaders().get(name)).map(values -> String.join(", ", values));
    }

    /** The values of a parameter in the query. The server has refused any malformed escape already. */
    List<String> all(String name) {
        String query = Objects.requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
        List<String> values = Stream.of(query.split("&", -1))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), StandardCharsets.UTF_8))
                .toList();
        if (values.stream().anyMatch(value -> value.indexOf(0) >= 0)) {
            throw new Refusal(name + " holds a NUL");
        }
        return values;
    }

    Optional<String> optional(String name) {
        return all(name).stream().findFirst();
    }

    String required(String name) {
        return optional(name).orElseThrow(() -> new Refusal("the parameter " + name + " is missing"));
    }

    boolean flag(String name) {
        String given = optional(name).orElse("false");
        if (!given.matches("true|false")) {
            throw new Refusal(name + " is true or false");
        }
        return given.equals("true");
    }

    Optional<Long> number(String name, long least, long most) {
        return optional(name).map(given -> {
            try {
                long number = Long.parseLong(given);
                if (number >= least && number <= most) {
                    return number;
                }
            } catch (NumberFormatException notOne) {
                // It gets the same answer as one that is out of range.
            }
            throw new Refusal(name + " needs a whole number from " + least + " to " + most);
        });
    }

    String body() {
        try {
            byte[] body = exchange.getRequestBody().readNBytes(Limits.MAX_VALUE_BYTES + 1);
            if (body.length > Limits.MAX_VALUE_BYTES) {
                throw new HttpError(413, "the body is over the limit of 8 MiB");
            }
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(body))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new Refusal("the body is not UTF-8");
        } catch (IOException e) {
            throw new Refusal("the body was cut short");
        }
    }
}
