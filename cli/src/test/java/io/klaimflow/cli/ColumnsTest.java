package io.klaimflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.testkit.Postgres;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A space remembers the columns of its first file. In the texts, a bar is a line end. */
class ColumnsTest extends CommandTest {
    private static final String FIRST = "id,zip,price|1,00123,0.5";
    private static final String FIRST_TUPLE = "[1,\"00123\",0.5]";
    private static final String COPY = "newloc(s : sql). newloc(t : sql). in(!a, !b)@s. out(b, a)@t";

    private Result load(String text, String flags) throws IOException {
        write("in.csv", text.replace('|', '\n'));
        return klaim(("put s in.csv " + flags).strip().split(" +"));
    }

    private List<String> table() {
        return ok("get", "s", "--format", "table").lines().stream()
                .map(line -> line.strip().replaceAll(" +", " "))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            ``                        => PRICE; Id ;Zip|7,5;2;10115
            ``                        => Prices|zip,price,id|10115,7.5,"2"
            --columns price,zip,ID    => note,price,zip,id|x,7.5,10115,2
            --columns id,postcode,3   => postcode,id,price|10115,2,7.5
            --no-header               => 2,10115,7.5,,
            --no-header --columns 3,1,2 => 10115,7.5,2
            --types id=number         => id,zip,price|002,10115,7.5
            """)
    void aLaterFileIsMatchedAndTypedTheSame(String flags, String text) throws IOException {
        load(FIRST, "").expect(ExitStatus.DONE);
        load(text, flags).expect(ExitStatus.DONE);

        assertThat(ok("get", "s").lines()).containsExactly(FIRST_TUPLE, "[2,\"10115\",7.5]");
        assertThat(table().get(0)).isEqualTo("id zip price");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            ``                      => id,zip|2,10115             => line 1: the space has the columns id, zip, price, but the header lacks price.*--new-columns
            ``                      => id,zip,price,note|2,1,1,x  => also has note.*--columns.*--new-columns
            ``                      => id,postcode,price|2,1,1    => lacks zip, and also has postcode
            ``                      => id,zip,price,Price|2,1,1,1 => a name comes twice
            ``                      => 2,10115,7.5|3,10115,1      => line 1: .*--no-header
            ``                      => id,zip,price|A2,10115,7.5  => line 2: column id: "A2" is not a number.*--new-columns
            ``                      => id,zip,price|002,10115,7.5 => line 2: column id: "002" has leading zeros
            ``                      => id,zip,price|100E10,1,1    => line 2: column id: "100E10" may be a code
            --types zip=number      => id,zip,price|2,10115,7.5   => the space has it as string.*--new-columns
            --columns id,zip        => id,zip,price|2,10115,7.5   => --columns lacks price
            --columns price,x,id    => id,x,price|2,10115,7.5     => --columns lacks zip
            --columns id,zip,prize  => id,zip,price|2,10115,7.5   => "prize", which is no column; did you mean .price
            --no-header             => 2,10115                    => it has 2 and the space has 3 columns
            --no-header             => id,zip,price|2,10115,7.5   => line 1: it looks like a header
            --new-columns           => a,b|1,2|3                  => line 3: it has 1 cell
            """)
    void anyOtherIsRefusedAndChangesNothing(String flags, String text, String message) throws IOException {
        load(FIRST, "").expect(ExitStatus.DONE);

        assertThat(load(text, flags).expect(ExitStatus.REFUSED).err()).containsPattern("(?s)" + message);
        assertThat(table()).containsExactly("id zip price", "1 \"00123\" 0.5");
    }

    @Test
    void newColumnsReplaceTheOld() throws IOException {
        load(FIRST, "").expect(ExitStatus.DONE);
        ok("get", "s", "--take");

        load("zip,town,id|10115,Berlin,2", "--new-columns --columns town,zip").expect(ExitStatus.DONE);
        load("zip,town|80331,Munich", "").expect(ExitStatus.DONE);
        assertThat(table()).containsExactly("town zip", "Berlin 10115", "Munich 80331");
        assertThat(ok("get", "s", "--format", "csv", "--take").lines()).containsExactly("Berlin,10115", "Munich,80331");

        load("x,1,2", "--new-columns --no-header").expect(ExitStatus.DONE);
        assertThat(table()).containsExactly("x 1 2");
    }

    @Test
    void anEmptyColumnGetsItsTypeFromTheFirstFileThatFillsIt() throws IOException {
        load("id,paid|1,", "").expect(ExitStatus.DONE);
        load("id,paid|2,TRUE", "").expect(ExitStatus.DONE);

        assertThat(load("id,paid|3,yes", "").expect(ExitStatus.REFUSED).err()).contains("The space has it as bool");
        assertThat(ok("get", "s").lines()).containsExactly("[1,null]", "[2,true]");
    }

    @Test
    void theFilesOfOneRunAreMatchedWithEachOther() throws IOException {
        write("p.klaim", COPY);
        write("a.csv", "x,y\n1,01\n");
        write("b.csv", "y,x\n20,2\n");

        assertThat(ok("run p.klaim --drain --load s=a.csv --load s=b.csv --print t".split(" "))
                        .lines())
                .containsExactly("[\"01\",1]", "[\"20\",2]");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            x,y|1,2     => --format csv --columns y,x               => y,x 2,1
            x,z,y|1,0,2 => --columns x,y                            => [2,1]
            x,z,y|1,0,2 => --format csv --columns s=x,y --columns b,a => b,a 2,1
            """)
    void inARunColumnsPicksUnlessItCanBeTheHeader(String text, String flags, String printed) throws IOException {
        write("p.klaim", COPY);
        write("in.csv", text.replace('|', '\n'));

        assertThat(ok(("run p.klaim --drain --load s=in.csv --print t " + flags).split(" "))
                        .lines())
                .containsExactly(printed.split(" "));
    }

    @Test
    void aTerminalDoesNotDecideWhatIsLoaded() throws IOException {
        write("p.klaim", COPY);
        write("in.csv", "x,y\n1,2\n");
        terminal = true;
        String run = "run p.klaim --drain --load s=in.csv --print t --columns ";

        assertThat(refused((run + "y,x").split(" "))).contains("--format table", "--columns SPACE=");
        assertThat(ok((run + "b,a").split(" ")).lines()).containsExactly("b  a", "2  1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ofRacingFirstLoadsOneGivesTheColumns(boolean postgres) {
        if (postgres) {
            env.put("KLAIM_STORE", Postgres.shared().newDatabase());
        }
        put("s", "");
        Phaser allRead = new Phaser(4);

        List<Integer> statuses = Stream.of("a,b\n1,2\n", "b,a\n2,1\n", "c,d\n3,4\n", "d,c\n4,3\n")
                .map(text -> CompletableFuture.supplyAsync(
                        () -> putOnceAllHaveRead(text, allRead), work -> new Thread(work).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();

        assertThat(statuses)
                .containsExactlyInAnyOrder(ExitStatus.DONE, ExitStatus.DONE, ExitStatus.REFUSED, ExitStatus.REFUSED);
        assertThat(table())
                .isIn(
                        List.of("a b", "1 2", "1 2"),
                        List.of("b a", "2 1", "2 1"),
                        List.of("c d", "3 4", "3 4"),
                        List.of("d c", "4 3", "4 3"));
    }

    /** A command closes its input at the end, after it has seen that the space has no columns, and waits there for the others. */
    private int putOnceAllHaveRead(String text, Phaser allRead) {
        InputStream input = new ByteArrayInputStream(text.getBytes(UTF_8)) {
            @Override
            public void close() {
                allRead.arriveAndAwaitAdvance();
            }
        };
        PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
        try {
            return Main.run(
                    new String[] {"put", "s", "--format", "csv"},
                    new CliEnvironment(input, nowhere, nowhere, env, folder, false, false));
        } finally {
            allRead.forceTermination();
        }
    }
}
