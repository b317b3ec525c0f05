package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CSV, TSV and JSON arrays, in and out. */
class FilesTest extends CommandTest {
    private static final String ORDERS = """
            id,name,zip,price,paid
            1234567890123456789,Zoë,00123,0.10,true
            2,"O""Neil, Jr",10115,-1234.5,
            """;
    private static final String SEMICOLONS = """
            id;name;zip;price;paid
            1234567890123456789;Zoë;00123;0,10;TRUE
            2;"O""Neil, Jr";10115;-1.234,5;
            """;
    private static final String TUPLES = """
            [1234567890123456789,"Zoë","00123",0.1,true]
            [2,"O\\"Neil, Jr","10115",-1234.5,null]
            """;

    private static String[] putting(String fileAndFlags) {
        return ("put s " + fileAndFlags).split(" +");
    }

    private Result load(String text, String fileAndFlags) throws IOException {
        write(fileAndFlags.split(" ", 2)[0], text);
        return klaim(putting(fileAndFlags));
    }

    private String space() {
        return ok("get", "s").out();
    }

    static Stream<Object[]> sameOrders() {
        return Stream.of(new Object[][] {
            {"in.csv", ORDERS},
            {"IN.CSV", "\uFEFF" + ORDERS.replace("\n", "\r\n")},
            {"in.csv", ORDERS.replace("\n", "\r").strip()},
            {"in.csv", "\n" + ORDERS.replace("\n", "\n,,,,\n  \n\n")},
            {"in.csv", ORDERS.replace("\n", ",,\n")},
            {"in.csv", ORDERS.replaceAll(",(?! )", " , ")},
            {"in.csv", ORDERS.replaceAll("(?m)(?<=^|,)([^,\" \n]*)(?=,|$)", "\"$1\"")},
            {"in.csv", ORDERS.replaceAll(",(?! )", "\t")},
            {"in.tsv", ORDERS.replaceAll(",(?! )", "\t")},
            {"in.txt --delimiter |", ORDERS.replaceAll(",(?! )", "|")},
            {"in.txt --format csv", ORDERS.replace("0.10", "1.0E-1")},
            {"in.csv", SEMICOLONS},
            {"in.csv", "\uFEFFsep=;\n" + SEMICOLONS.replace("1.234", "1\u00A0234")},
            {"in.csv --skip 2", "\"Orders\" of March;;;;\n;;;;\n" + SEMICOLONS},
            {"in.csv", "Orders of March;;;;\n;;;;\n" + SEMICOLONS},
            {"in.csv --decimal point", ORDERS.replace("-1234.5", "\"-1,234.5\"")},
            {"in.csv --no-header", ORDERS.substring(ORDERS.indexOf('\n') + 1)},
            {"in.json", "\uFEFF[\r\n" + TUPLES.replace("]\n[", "],[") + "]\n\n"},
        });
    }

    @ParameterizedTest
    @MethodSource
    void sameOrders(String fileAndFlags, String text) throws IOException {
        assertThat(load(text, fileAndFlags).expect(ExitStatus.DONE).err()).doesNotContain("warning");
        assertThat(space()).isEqualTo(TUPLES);
    }

    /** In the tables below, a slash is a line end. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            in.csv                               => a,b/+4930123,1.5.2/0,v7   => ["+4930123","1.5.2"] ["0","v7"]
            in.csv                               => a,b,c/"1",2,""/"3",,      => ["1",2,""] ["3",null,null]
            in.csv                               => a,b/1.234,5" nail         => [1.234,"5\\" nail"]
            in.csv                               => a;b/1.234;0.5             => [1.234,0.5]
            in.csv                               => a;b/1,234;0,5             => [1.234,0.5]
            in.csv                               => a;b/192.168.100.200;0,5   => ["192.168.100.200",0.5]
            in.csv --decimal comma               => a;b/1.234;1,234           => [1234,1.234]
            in.csv --decimal point               => a;b/1.234;1,234           => [1.234,1234]
            in.csv --types b=string              => a,b/1,"1,5"               => [1,"1,5"]
            in.csv --types int,string,json,auto  => a,b,c,d/-007,1,"[1,{}]",2 => [-7,"1",[1,{}],2]
            in.csv --types 2=string --no-header  => 1,2,/3,4,                 => [1,"2",null] [3,"4",null]
            in.csv --skip 0                      => a,,/1,2,                  => [1,2]
            in.csv                               => a,b/'=1, x                => ["=1","x"]
            in.csv --raw                         => a,b/'=1, x                => ["'=1"," x"]
            in.csv                               => a,b/"x/y",1               => ["x\\ny",1]
            in.json                              => [1, {"a": 0.10}, [[2]]]   => [1] [{"a":0.1}] [[2]]
            """)
    void cells(String fileAndFlags, String text, String tuples) throws IOException {
        load(text.replace('/', '\n'), fileAndFlags).expect(ExitStatus.DONE);

        assertThat(String.join(" ", ok("get", "s").lines())).isEqualTo(tuples);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            in.csv --skip 0        => Orders//a,b/1,2      => line 3: it has 2 cells, .* use --skip 2
            in.csv                 => Orders;/a;b/x;y      => line 2: .* use --skip 1
            in.csv --skip 2        => Orders/a,b/x,1/y,2   => line 3: .* looks like data
            in.csv --no-header     => x/y,2                => line 2: it does not have as many cells as line 1
            in.csv --no-header     => May,,/,,/x,y,2       => line 1: it looks like a title
            in.csv --header --no-header => a/1             => contradict
            in.csv --drop-lines x  => a/1                  => --drop-lines needs
            in.csv                 => a,b/"x/y",2/3        => line 4: it has 1 cell, but the header on line 1 names 2
            in.csv                 => a,b/1,2/3,"x/4,y     => line 3: a quote is never closed
            in.csv                 => a,b/1,2/3,"x"y       => line 3: text follows a closing quote
            in.csv                 => a,b/1,2/3,"1,234"    => line 3: column b: .*--decimal point for 1234, --decimal comma for 1.234,
            in.csv                 => a;b/x;1,234          => line 2: column b: .*--decimal
            in.csv                 => a;b/x;1.234          => line 2: column b: .*--decimal
            in.csv                 => a;b/0,5;1.200        => line 2: column b: .*--decimal
            in.csv --decimal comma => a;b/x;0.5            => line 2: column b: .*with --decimal comma
            in.csv --no-header     => x;1,5/y;2,5          => --delimiter ',' or --delimiter ';'
            in.csv                 => a|b/1|2              => --delimiter '\\|'
            in.tsv                 => a,b/1,2              => --delimiter tab or --delimiter ','
            in.csv                 => a,b/1,.5/3,1e99999   => line 3: column b: .*10,000 digits
            in.csv --types b=int   => a,b/1,2/3,0.5        => line 3: column b: "0.5" is not a whole number
            in.csv --types b=bool  => a,b/1,yes            => line 2: column b: "yes" is neither
            in.csv --types b=json  => a,b/1,\"""\\ud800\""" => line 2: column b: .*half a surrogate pair
            in.csv --types int     => a,b/1,2              => 2 columns, but --types lists 1
            in.csv --types prize=int => a,price/1,2        => did you mean .price
            in.csv --types 3=int   => a,b/1,2              => '3', which is no column
            in.csv --types a=date  => a/1                  => one of auto, string
            in.csv --skip 3        => a/1                  => fewer lines than --skip 3
            in.csv --delimiter ;;  => a/1                  => --delimiter needs
            in.csv --encoding nope => a/1                  => --encoding needs
            in.jsonl --no-header   => [1]                  => --no-header is for CSV and TSV
            in.txt                 => a,b/1,2              => line 1: .*--input-format
            in.xlsx                => PK                   => save its sheet as CSV
            in.json                => [1]/[2]              => line 2: more text follows the array; .*jsonl
            in.json                => {"a": 1}/{"a": 2}    => line 2: more text follows the object; .*jsonl
            in.json                => ``                   => one array
            in.json                => [[1],/[2],/          => not valid JSON after element 2
            in.json                => [[1],/[2,]]          => line 2: element 2: not valid JSON
            in.json                => [[1],/[]]            => line 2: element 2: a tuple needs
            in.json                => [1,/"\\u0000"]       => line 2: element 2: .*NUL
            in.json                => [1,/"\\udc00"]       => line 2: element 2: .*half a surrogate pair
            """)
    void refusals(String fileAndFlags, String text, String message) throws IOException {
        assertThat(load(text.replace('/', '\n'), fileAndFlags)
                        .expect(ExitStatus.REFUSED)
                        .err())
                .containsPattern("(?s)" + message);
        assertThat(folder.resolve("klaim.db")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            in.csv --null #REF! --null -  => a,b/x,1/y,#REF!/z,-  => "#REF!"         => ["x",1] ["y",null] ["z",null]
            in.csv --types B=string       => a,b/x,1/y,#REF!      => "#REF!"         => ["x","1"] ["y","#REF!"]
            in.csv --types b=number       => a,b/x,5%/y,7 %       => "5%"            => ["x",5] ["y",7]
            in.csv --types b=string       => a,b/x,17/y,100E10    => "100E10"        => ["x","17"] ["y","100E10"]
            in.csv --decimal comma        => a;b/0,5;1.200        => "1.200"         => [0.5,1200]
            in.csv --skip 1               => May,Oslo/a,b/x,1     => line 2          => ["x",1]
            in.csv --no-header            => x,1/y,2              => line 1          => ["x",1] ["y",2]
            in.csv --header               => a,2026/y,2           => line 1          => ["y",2]
            in.csv --drop-lines 2,4       => a,b/,kg/x,1/Total,1  => line 4          => ["x",1]
            in.csv --drop-lines last      => a,b/x,1/Total,1/,/   => line 3          => ["x",1]
            in.csv --all-rows             => a,b/x,1/Total,1      => line 3          => ["x",1] ["Total",1]
            """)
    void aFlagSettlesWhatIsRefusedWithoutIt(String fileAndFlags, String text, String cause, String tuples)
            throws IOException {
        assertThat(load(text.replace('/', '\n'), "in.csv")
                        .expect(ExitStatus.REFUSED)
                        .err())
                .contains(cause, fileAndFlags.split(" ", 3)[1]);

        ok(putting(fileAndFlags));
        assertThat(String.join(" ", ok("get", "s").lines())).isEqualTo(tuples);
    }

    @Test
    void linesThatAreLeftOutAreNamed() throws IOException {
        assertThat(load("Orders\n\na,b\nx,1\nTotal,1\n", "in.csv --drop-lines last")
                        .expect(ExitStatus.DONE)
                        .err())
                .contains(
                        "Left out of in.csv: lines 1 to 2, above the header.",
                        "Left out of in.csv: line 5, the last row.");
    }

    @ParameterizedTest
    @CsvSource({
        "in.csv,windows-1252,2",
        "in.csv,UTF-16,1",
        "in.csv,UTF-16LE,2",
        "in.jsonl,UTF-16,1",
        "in.json,ISO-8859-1,1"
    })
    void anotherEncodingHasToBeNamed(String file, String encoding, int line) throws IOException {
        String text = file.endsWith(".csv")
                ? ORDERS
                : file.endsWith(".jsonl") ? TUPLES : "[" + TUPLES.replace("]\n[", "],[") + "]";
        Files.write(folder.resolve(file), text.getBytes(Charset.forName(encoding)));

        assertThat(refused(putting(file))).contains(file + ", line " + line + ":", "--encoding");
        ok(putting(file + " --encoding " + encoding));
        assertThat(space()).isEqualTo(TUPLES);
    }

    @Test
    void nulAndHalfAPairAreRefused() throws IOException {
        assertThat(load("a,b\n1,x\0\n", "in.csv").expect(ExitStatus.REFUSED).err())
                .contains("line 2: column 2:", "NUL");

        Files.write(folder.resolve("in.csv"), new byte[] {0, 'a', 0, '\n', (byte) 0xD8, 0, 0, '\n'});
        assertThat(refused(putting("in.csv --encoding UTF-16BE"))).contains("line 2: it is not UTF-16BE");
    }

    @Test
    void oversizedRowsAreRefused() throws IOException {
        assertThat(load("a\n\"" + "x\n".repeat(5 << 20), "in.tsv")
                        .expect(ExitStatus.REFUSED)
                        .err())
                .contains("line 2: a cell is over the limit");
        assertThat(load(",".repeat(200_000), "in.csv")
                        .expect(ExitStatus.REFUSED)
                        .err())
                .contains("line 1: the row is over the limit");
    }

    @Test
    void numbersStayExact() throws IOException {
        load("a,b,c\n9223372036854775809,0.1000000000000000000001,1e400\n", "in.csv")
                .expect(ExitStatus.DONE);

        assertThat(space()).isEqualTo("[9223372036854775809,0.1000000000000000000001,1" + "0".repeat(400) + "]\n");
    }

    @Test
    void theLastCellOfAPipeDecidesItsColumn() {
        pipe("zip\n" + "10115\n".repeat(12_000) + "00123\n");

        assertThat(ok("put", "s", "--format", "csv").err())
                .contains("Columns of standard input: zip:string", "12,001 tuples");
        assertThat(ok("get", "s", "--limit", "1").lines()).containsExactly("[\"10115\"]");
    }

    @Test
    void aRunLoadsAllOfItsFilesOrNone() throws IOException {
        write("p.klaim", FIRST_FIELD);
        write("a.csv", "zip;n\n10115;1\n");
        write("b.json", "[[\"=x\", 2]]");
        write("c.csv", "x,y\n1,2\n3\n");
        String run =
                "run p.klaim --drain --types zip=string --load main=a.csv --load main=b.json --print s1 --format csv --columns zip";

        assertThat(refused((run + " --load main=c.csv").split(" "))).contains("c.csv, line 3:");
        assertThat(ok(run.split(" ")).lines()).containsExactly("zip", "\"10115\"", "'=x");
    }

    @Test
    void aTerminalSeesProgressThatIsThenErased() throws IOException {
        String text = "a\n" + ("x".repeat(1023) + "\n").repeat(2048);
        assertThat(load(text, "in.csv").err()).doesNotContain("\r");

        terminal = true;
        assertThat(load(text, "in.csv").err())
                .containsPattern("Loading in.csv \\[#{11}-{13}] 49%")
                .containsPattern("\u001b\\[KPut 2,048 tuples");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            csv                     | out.csv --no-header
            tsv                     | out.tsv --no-header
            csv --raw               | out.csv --no-header --raw
            csv --columns a,b,c,d,e | out.csv
            json                    | out.json
            """)
    void anExportLoadsAsTheSameTuples(String formatAndFlags, String fileAndFlags) throws IOException {
        List<String> pieces = List.of(
                "=", "-", "+", "@", "'", "\"", ",", ";", "|", "\t", "\n", "\r", " ", "#", "\uFEFF", "1", "0", ".", "e",
                "true", "😀", "\\");
        Random random = new Random(4);
        StringBuilder tuples = new StringBuilder();
        for (int i = 0; i < 2500; i++) {
            String text = random.ints(random.nextInt(5), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            tuples.append("[%s,\"%d\",%de%d,%s,\"false\"]\n"
                    .formatted(
                            Json.write(new Value.Str(text)),
                            i,
                            random.nextLong(),
                            random.nextInt(60) - 30,
                            i % 3 == 0 ? null : i % 3 == 1));
        }
        put("from", tuples.toString());
        String exported = ok(("get from --format " + formatAndFlags).split(" ")).out();

        assertThat(load(exported, fileAndFlags).expect(ExitStatus.DONE).err()).doesNotContain("warning");
        assertThat(space()).isEqualTo(ok("get", "from").out());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[\"12\"]\n[\"\"]\n",
                "[\"a;b\"]\n[\"c;d\"]\n",
                "[\"sep=;\"]\n[\"a|b\"]\n",
                "[1]\n[2,\"a;b\",null]\n"
            })
    void soDoNarrowAndRaggedOnes(String tuples) throws IOException {
        put("from", tuples);

        load(ok("get", "from", "--format", "csv").out(), "out.csv --no-header --all-rows")
                .expect(ExitStatus.DONE);
        assertThat(space()).isEqualTo(tuples);
    }

    @Test
    void anEmptyExportIsStillWellFormed() {
        put("s", "");

        assertThat(ok("get", "s", "--format", "json").out()).isEqualTo("[]\n");
        assertThat(ok("get", "s", "--format", "tsv", "--columns", "a,b").out()).isEqualTo("a\tb\n");
    }
}
