package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal.StopRequests;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

/** Runs commands in this process, in a folder of the test's own, on real stores. */
public abstract class CommandTest {
    public static final String FIRST_FIELD = """
            newloc(main : sql).
            newloc(s1 : sql).
            in(!x, !y)@main.
            out(x)@s1. Nil
            """;
    static final String THREE_TUPLES = "[\"a\", 1]\n[\"b\", 2]\n[\"c\", 3]\n";

    @TempDir
    public Path folder;

    public final Map<String, String> env = new HashMap<>();
    InputStream in = InputStream.nullInputStream();
    boolean terminal;

    public record Result(int status, String out, String err) {
        public Result expect(int expected) {
            assertThat(status).as("the exit status, with %s", err).isEqualTo(expected);
            assertThat(err).doesNotContain("\tat ", "Exception");
            return this;
        }

        public List<String> lines() {
            return out.lines().toList();
        }

        public JsonNode json() throws IOException {
            return new ObjectMapper().readTree(out);
        }
    }

    public Result klaim(String... args) {
        return klaim(new ByteArrayOutputStream(), (stop, work) -> work.run(), args);
    }

    Result klaim(OutputStream out, StopRequests stopRequests, String... args) {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        CliEnvironment environment = new CliEnvironment(
                in,
                new PrintStream(out, false, StandardCharsets.UTF_8),
                new PrintStream(err, true, StandardCharsets.UTF_8),
                env,
                folder,
                terminal,
                terminal);
        int status = Main.run(args, environment, stopRequests);
        String printed = out instanceof ByteArrayOutputStream kept ? kept.toString(StandardCharsets.UTF_8) : "";
        return new Result(status, printed, err.toString(StandardCharsets.UTF_8));
    }

    /** Runs a command that must succeed. */
    public Result ok(String... args) {
        return klaim(args).expect(ExitStatus.DONE);
    }

    /** Runs a command that must be refused, and gives its message. */
    public String refused(String... args) {
        Result result = klaim(args).expect(ExitStatus.REFUSED);
        assertThat(result.out()).isEmpty();
        return result.err();
    }

    public void put(String space, String jsonLines) {
        pipe(jsonLines);
        ok("put", space);
    }

    void pipe(String text) {
        in = new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    }

    public void write(String file, String text) throws IOException {
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), text);
    }

    /** Takes this many bytes, and then fails as a pipe without a reader does. */
    static OutputStream pipeThatClosesAfter(int bytes, OutputStream received) {
        return new OutputStream() {
            private int left = bytes;

            @Override
            public void write(int b) throws IOException {
                if (left-- <= 0) {
                    throw new IOException("Broken pipe");
                }
                received.write(b);
            }
        };
    }
}
