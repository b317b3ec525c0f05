package io.klaimflow.files.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.klaimflow.files.BadInput;
import io.klaimflow.files.TextSource;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a table means without any flag. In the texts, a bar is a line end. {@code FilesTest} in {@code cli} has the flags. */
class CsvFileTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            a,b|x,−3.25|y,–1|z,2                  => -3.25 -1 2
            a,b|x,(3.25)|y,3.25-|z,.5             => -3.25 -3.25 0.5
            a,b|x,(3)|y,7-|z,20                   => -3 -7 20
            a;b|x;+50,00|y;-1,00                  => 50 -1
            a,b|x,+50|y,-20                       => 50 -20
            a;b|x;"-1,00"|y;"20,5"                => -1 20.5
            a,b|x,"-1,00"|y,"+50,00"              => -1 50
            a,b|x,"19,90"|y,"0,5"|z,7             => 19.9 0.5 7
            a,b|x,"-1.00"|y,"2.50"                => -1 2.5
            a\tb|x\t0,5                           => 0.5
            a,b|x,$5|y,-$1.50|z,"($1,200.00)"|w,7 => 5 -1.5 -1200 7
            a;b|x;1.234,50 €|y;-5 €               => 1234.5 -5
            a,b|x,EUR 1.50|y,2 EUR                => 1.5 2
            a;b|x;1'234.50|y;1 000                => 1234.5 1000
            a,b|x,"1,23,456.50"                   => 123456.5
            a,b,c|x,"1,500",0.25                  => 1500
            a,b|x,１９．９０                      => 19.9
            a,b|x,1.5E+03|y,100E2                 => 1500 10000
            a,b|x,1e9|y,2e3                       => 1000000000 2000
            a,b|x,0017|y,100E10|z,23              => "0017" "100E10" "23"
            a,b|x,+4930123456|y,4940987           => "+4930123456" "4940987"
            a,b|x,="0017"|y,="23"                 => "0017" "23"
            a,b|x,5 kg|y,3 lb                     => "5 kg" "3 lb"
            a,b|x,4b|y,12 Main St|z,7             => "4b" "12 Main St" "7"
            a,b|x,192.168.100.200|y,10.0.0.1      => "192.168.100.200" "10.0.0.1"
            a,b|x,2026-03-02|y,01.02.2026         => "2026-03-02" "01.02.2026"
            a,b|x,n/a|y,Oslo                      => "n/a" "Oslo"
            a,b||x,1|y,2||z,3                     => 1 2 3
            a,b|Total,5|Shell,7                   => 5 7
            a,b|Heat,1995|Alien,1979|Total Recall,2012 => 1995 1979 2012
            a,b|Heat,1995|Total Recall,1990       => 1995 1990
            a,b,c|x,1,p|y,2,q|z,3,                => 1 2 3
            """)
    void theSecondColumnHas(String text, String values) {
        assertThat(tuples(csv(text)).stream()
                        .map(tuple -> Json.write(tuple.get(1)))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(values);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            a,b|x,1.5|y,n/a                    => line 3: column b: "n/a" is not a number.*--null.*--types 2=string
            a,b|x,-|y,#REF!|z,1                => line 2: column b: "-" is not a number
            a;b|x;"1,50"|y;"n/a"               => line 3: column b: "n/a" is not a number
            a;b|x;1,50|y;5,-                   => line 3: column b: "5,-" is not a number
            a,b|x,true|y,?                     => line 3: column b: "." is not true or false
            a,b|x,100234|y,100E10              => line 3: column b: "100E10" may be a code.*--types 2=string
            a,b|x,100E10|y,2E11                => line 2: column b: "100E10" may be a code
            a,b|x,7|y,1e5                      => line 3: column b: "1e5" may be a code
            a,b|x,4006381|y,4.00638E+12        => line 3: .* a spreadsheet has dropped
            a,b|x,$5|y,€5                      => line 3: .* another unit
            a,b|x,5%|y,7%                      => line 2: .* has a unit.*--types 2=number
            a,b|x,5 kg|y,7.5 kg                => line 2: .* has a unit
            a,b|x,+49|y,+1                     => line 2: .* may be a code or a number
            a,b|x,612 345 678                  => line 2: .* may be a code or a number
            a,b|x,(1)|y,(2)                    => line 2: .* may be a label
            a,b|x,08.30|y,10.15                => line 2: .* leading zeros
            a,b|x,"1.10"|y,"2.5"               => line 2: .* is in quotes
            a,b|x,"3,7"|y,"1,2"                => line 2: .*--decimal comma for 3.7
            a,b|x,"$1,234"                     => line 2: .*--decimal point for 1234, --decimal comma for 1.234
            a,b,c|x,1.234,"0,25"               => line 2: column b: .*--decimal
            a;b|x;1,5|y;2.5                    => line 2: .* another decimal mark than "2.5" on line 3
            a,b|x,1|Total,1                    => line 3: it looks like a row of totals.*--drop-lines 3.*--all-rows
            a,b|1,5|2,7|Summe:,12              => line 4: it looks like a row of totals
            a,b|x,1.5|y,2.5|Total incl. VAT,4.8 => line 4: it looks like a row of totals
            a,b|x,1|y,2|Average,1.5            => line 4: it looks like a row of totals
            a,b|x,1|y,2|Total North,3|z,9      => line 4: it looks like a row of totals
            a,b,c|x,p,1|Subtotal,,7|y,q,2      => line 3: it looks like a row of totals
            a,b|x,1|y,2|,3                     => line 4: it looks like a row of totals
            a,b|x,19.90|y,7.25|Yhteensä,27.15  => line 4: it looks like a row of totals
            a,b|x,1|y,2|Made by Acme,          => line 4: it looks like a note
            a,b|x,p|a,b|y,q                    => line 3: it repeats the header
            a,b|,kg|x,1                        => line 2: .* like a row of units.*--drop-lines 2
            May,Oslo|a,b|x,1                   => line 2: .*--skip 1
            x,1|y,2                            => line 1: .* looks like data.*--no-header.*--header
            Ann,2026-03-02|Bob,2026-03-03      => line 1: .* looks like data
            A-1,lamp|A-2,desk                  => line 1: .* looks like data
            Ann,ann@example.com|Bob,           => line 1: .* looks like data
            Orders||x,1|y,2                    => line 3: .*--skip 2
            Orders|a,b|x,y                     => line 2: .*--skip 1
            Who,,Where|a,b,c|x,y,z             => line 2: .* column 2, which the header on line 1 does not name
            Report,May||a,b|x,y|z,w            => line 1: it may be the header or a title
            Bank,Acme|Unit,EUR||a,b|x,1        => line 4: it looks like the header.*--skip 3
            a,b,c|1,x,5|2,y,7|2,Total,12       => line 4: it looks like a row of totals
            Names||name|Ann|Bob                => line 1: it may be the header or a title
            b|1,5|2,5                          => --delimiter ';'
            """)
    void isRefused(String text, String message) {
        BadInput fault = catchThrowableOfType(BadInput.class, () -> tuples(csv(text)));

        assertThat(fault.describe("in.csv")).containsPattern("(?s)" + message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            Orders|a,b,c|x,y,1                          => line 1          => ["x","y",1]
            Orders,,|,,|a,b,c|x,y,1                     => lines 1 to 2    => ["x","y",1]
            Account;DE02|From;2026-03-01||a;b;c|x;y;1,5 => lines 1 to 3    => ["x","y",1.5]
            Who,,What|a,b,c|x,y,2026-03-02              => line 1          => ["x","y","2026-03-02"]
            ,Orders|,a,b,c|,x,y,1                       => line 1          => ["x","y",1]
            People||a,b,c|x,y,z                         => lines 1 to 2    => ["x","y","z"]
            `# Source: Acme|a,b,c|x,y,z`                => line 1          => ["x","y","z"]
            """)
    void aTitleIsLeftOut(String text, String lines, String tuple) {
        CsvFile file = csv(text);

        assertThat(file.names()).containsExactly("a", "b", "c");
        assertThat(file.leftOut()).containsExactly(lines + ", above the header");
        assertThat(tuples(file)).containsExactly(Json.parseTuple(tuple));
    }

    @Test
    void theColumnsOfTheSpaceRemoveDoubtAboutTheHeader() {
        List<Column> known = csv("name,town|Ann,Oslo").columns();

        assertThat(tuples(csv("People|Town,Name|Rome,Bob", known)))
                .containsExactly(Json.parseTuple("[\"Bob\",\"Rome\"]"));
        assertThat(catchThrowableOfType(BadInput.class, () -> csv("Ann,Oslo|name,town|Zoe,Rome", known)))
                .hasMessageContaining("the lines above it may be data");
    }

    @Test
    void writtenCsvReadsBackAsTheSameTuples() {
        List<List<Value>> tuples = Stream.of(
                        "[1234567890123456789,\"Zoë\",\"00123\",0.1,true,\"100E10\",\"(3)\",\"5 kg\",\"-1.5\"]",
                        "[2,\"=\\\"1\\\"\",\"10115\",-1234.5,null,\"7\",\"4-\",\"5%\",\"+2\"]")
                .map(Json::parseTuple)
                .toList();

        assertThat(tuples(csv("a,b,c,d,e,f,g,h,i|" + CsvTupleWriter.of(tuples, ',', false))))
                .isEqualTo(tuples);
    }

    @Test
    void theDelimiterAndTheTypesAreInferred() {
        assertThat(csv("id;zip;price;paid;note|1;00123;0,10;TRUE;|2;10115;1.234,5;;")
                        .layout())
                .isEqualTo("id:number, zip:string, price:number, paid:bool, note:auto");
    }

    private static CsvFile csv(String text) {
        return csv(text, List.of());
    }

    private static CsvFile csv(String text, List<Column> known) {
        byte[] bytes = text.replace('|', '\n').getBytes(StandardCharsets.UTF_8);
        return new CsvFile(
                new TextSource(() -> new ByteArrayInputStream(bytes), StandardCharsets.UTF_8),
                new CsvOptions(
                        CsvOptions.FirstRow.PRESUMED_HEADER,
                        null,
                        Set.of(),
                        false,
                        null,
                        null,
                        Set.of(),
                        List.of(),
                        Map.of(),
                        false),
                false,
                List.of(),
                known);
    }

    private static List<List<Value>> tuples(CsvFile file) {
        return Stream.generate(file.open()::read).takeWhile(Objects::nonNull).toList();
    }
}
