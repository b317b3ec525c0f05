package io.klaimflow.system.console;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A console on a port of this machine's loopback, spoken to byte by byte so that any header can be wrong. */
record Served(int port, String token) {
    private static final Pattern ANNOUNCEMENT =
            Pattern.compile("The console is at http://127.0.0.1:(\\d+)/ and its token is in (.*)\n");

    record Answer(int status, String head, String body) {
        JsonNode json() {
            return Json.parse(body);
        }
    }

    static Served by(Child child) throws Exception {
        child.runsUntil(
                "the console listens", () -> ANNOUNCEMENT.matcher(child.err()).find());
        MatchResult found =
                ANNOUNCEMENT.matcher(child.err()).results().findFirst().orElseThrow();
        return new Served(
                Integer.parseInt(found.group(1)),
                Files.readString(Path.of(found.group(2))).strip());
    }

    Served withoutToken() {
        return new Served(port, "");
    }

    String url() {
        return "http://127.0.0.1:" + port + "/";
    }

    /** @param request such as {@code GET /health} */
    Answer ask(String request, String body, String... headers) throws IOException {
        byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
        List<String> lines =
                new ArrayList<>(List.of(request + " HTTP/1.1", "Connection: close", "Content-Length: " + bytes.length));
        lines.addAll(List.of(headers));
        if (lines.stream().noneMatch(line -> line.startsWith("Host:"))) {
            lines.add("Host: 127.0.0.1:" + port);
        }
        if (!token.isEmpty()) {
            lines.add("Authorization: Bearer " + token);
        }
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(120_000);
            socket.getOutputStream()
                    .write((String.join("\r\n", lines) + "\r\n\r\n" + body).getBytes(StandardCharsets.UTF_8));
            String[] parts =
                    new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8).split("\r\n\r\n", 2);
            return new Answer(Integer.parseInt(parts[0].substring(9, 12)), parts[0], parts[1]);
        }
    }

    Answer get(String path) throws IOException {
        return ask("GET " + path, "");
    }
}
