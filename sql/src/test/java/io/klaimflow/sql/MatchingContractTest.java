package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Spaces;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which rows a pattern finds. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class MatchingContractTest extends StoreFixture {
    MatchingContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    /** Each line spells one value, which is no other line's. */
    private static final List<List<String>> SPELLINGS =
            """
            0 | -0 | 0.0 | -0.00 | 0e5 | 0E-7
            1 | 1.0 | 1.000000000000000000000000 | 10e-1 | 0.1E+1
            -1 | -1.0 | -100e-2
            10 | 1e1 | 10.0
            0.1 | 0.10 | 1e-1
            1.00000000000000000001 | 100000000000000000001e-20
            999999999999999 | 9.99999999999999e14
            999999999999999.5 | 9999999999999995e-1
            1000000000000000 | 1e15 | 1000000000000000.0
            1234567890123456789 | 1234567890123456789.0 | 1.234567890123456789e18
            1234567890123456788
            9223372036854775808 | 9.223372036854775808E18
            1e400 | 10e399 | 1.0E+400
            1e401
            1e-400 | 0.1e-399
            "1"
            ""
            "null"
            "a" | "\\u0061"
            "A"
            "a "
            "é/" | "\\u00e9\\/" | "\\u00E9/"
            "😀" | "\\ud83d\\ude00" | "\\uD83D\\uDE00"
            "\\n\\"\\\\" | "\\u000a\\u0022\\u005c"
            "'); DROP TABLE space_main; -- ? %s $1"
            "[1]"
            true
            false
            null
            [] | [ ]
            [[]]
            [null]
            [1] | [ 1.0 ]
            [1,2] | [1e0, 2.0]
            [1,3]
            [2,1]
            {} | { }
            {"a":1,"b":[2]} | { "b": [2.0], "\\u0061": 1 } | {"a":0,"b":[2],"a":1}
            {"a":1,"b":[3]}
            """.lines().map(line -> List.of(line.split(" \\| ", -1))).toList();

    private void insertEverySpelling() {
        database.insert(SPELLINGS.stream()
                .flatMap(List::stream)
                .map(json -> " [\t" + json + " ,\n\"x\" ] ")
                .toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyFindsEverySpellingOfItsValueAndNoOther(boolean indexed) {
        insertEverySpelling();
        if (indexed) {
            store.schema().index(MAIN, shape("=s"), PROGRAM);
        }
        change(tx -> {
            for (List<String> spellings : SPELLINGS) {
                Pattern pattern = pattern("=s", spellings.get(0));
                List<Spaces.Row> found = find(tx.spaces(), MAIN, pattern);
                assertThat(tuplesOf(found))
                        .isEqualTo(tuples(spellings.size(), i -> "[" + spellings.get(0) + ",\"x\"]"));
                assertThat(tx.spaces().canClaim(MAIN, pattern)).isTrue();
                assertThat(tx.spaces().claim(MAIN, pattern, ALL).readable()).isEqualTo(found);
                assertThat(tx.spaces().canClaim(MAIN, pattern)).isFalse();
            }
        });
        assertThat(contents(MAIN)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTypedFormalAdmitsWhatTheLanguageDoes(boolean indexed) {
        insertEverySpelling();
        database.insert("[1]", "[1, \"x\", 3]");
        List<List<Value>> all = contents(MAIN);
        for (String code : List.of("i_", "n_", "s_", "b_", "l_", "o_", "__", "_")) {
            Pattern pattern = pattern(code);
            if (indexed) {
                store.schema().index(MAIN, pattern.shape(), PROGRAM);
            }
            List<List<Value>> expected = all.stream().filter(pattern::matches).toList();
            assertThat(expected).isNotEmpty();
            assertThat(tuplesOf(find(MAIN, pattern))).as(code).isEqualTo(expected);
        }
        assertThat(claim(pattern("i_"), ALL))
                .isEqualTo(all.stream().filter(pattern("i_")::matches).toList());
    }

    @Test
    void randomNumbersMatchWhereverTheirPointIsPut() {
        Random random = new Random(7);
        List<String> spelled = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            BigInteger digits = new BigInteger(1 + random.nextInt(80), random);
            BigDecimal number = new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(12) - 6);
            for (int shift : new int[] {0, random.nextInt(40) - 20, random.nextInt(1000) - 500}) {
                spelled.add("[" + number.movePointLeft(shift).toPlainString() + "e" + shift + "]");
            }
        }
        database.insert(spelled.toArray(String[]::new));
        store.schema().index(MAIN, shape("="), PROGRAM);
        List<List<Value>> all = tuples(spelled.size(), spelled::get);
        List<Seek<List<Value>>> seeks =
                all.stream().map(key -> new Seek<>(key, Seek.START, 1000)).toList();

        List<Page<Spaces.Row>> pages = read(tx -> tx.spaces().find(MAIN, shape("="), seeks, ALL.bytes()));

        for (int i = 0; i < all.size(); i++) {
            assertThat(pages.get(i).rows()).as(spelled.get(i)).hasSize(Collections.frequency(all, all.get(i)));
        }
        assertThat(tuplesOf(find(MAIN, pattern("i"))))
                .isEqualTo(all.stream().filter(pattern("i")::matches).toList());
    }

    @Test
    void aRandomKeyOfTenKilobytesWorks() {
        byte[] noise = new byte[7500];
        new Random(1).nextBytes(noise);
        String key = Base64.getEncoder().encodeToString(noise);
        store.schema().index(MAIN, shape("=_"), PROGRAM);
        add(MAIN, tuples("[\"" + key + "a\", 1]", "[\"" + key + "b\", 2]"));

        Pattern second = pattern("=_", "\"" + key + "b\"");
        assertThat(find(MAIN, second)).hasSize(1);
        assertThat(claim(second, ALL)).isEqualTo(tuples("[\"" + key + "b\", 2]"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"=", "i"})
    void theLastFieldOfAVeryWideTemplateCounts(String rule) {
        int width = 1200;
        String[] key = Collections.nCopies(rule.equals("=") ? width : 0, "1").toArray(String[]::new);
        Pattern pattern = pattern(rule.repeat(width), key);
        String front = "[" + "1,".repeat(width - 1);
        store.schema().index(MAIN, pattern.shape(), PROGRAM);
        add(MAIN, tuples(front + "\"1\"]", front + "1.5]", front + "1]"));

        assertThat(tuplesOf(find(MAIN, pattern))).isEqualTo(tuples(front + "1]"));
        assertThat(claim(pattern, ALL)).isEqualTo(tuples(front + "1]"));
    }

    @Test
    void aMatchIsFoundBehindManyNearMisses() {
        store.schema().index(MAIN, shape("="), PROGRAM);
        add(MAIN, tuples(300, i -> "[{\"n\": " + i + "}]"));

        assertThat(claim(pattern("=", "{\"n\": 299}"), new Limit(1, 0))).isEqualTo(tuples("[{\"n\": 299}]"));
        assertThat(contents(MAIN)).hasSize(299);
    }

    @Test
    void freshSpacesShareATableButNoTuples() {
        Shape shape = shape("i").prefixed();
        store.schema().create(Space.FRESH);
        store.schema().index(Space.FRESH, shape, PROGRAM);
        add(Space.FRESH, tuples("[\"~a\", 1]", "[\"~b\", 2]", "[\"~a\", 3]"));

        assertThat(tuplesOf(find(Space.FRESH, pattern(shape.code(), "\"~a\""))))
                .isEqualTo(tuples("[\"~a\", 1]", "[\"~a\", 3]"));
        assertThat(store.schema().spaces()).containsExactly(MAIN);
    }

    /** SQLite asks for many keys in groups, and to its index all objects look alike. */
    @ParameterizedTest
    @ValueSource(longs = {500, Long.MAX_VALUE})
    void manyKeysAtOnceEachGetTheirOldestMatches(long maxBytes) {
        Space space = new Space("what?1");
        store.schema().create(space);
        store.schema().index(space, shape("=_"), PROGRAM);
        IntFunction<String> key = i -> i % 10 == 0 ? "{\"k\": " + i + "}" : String.valueOf(i);
        add(space, tuples(3 * 150, i -> "[" + key.apply(i % 150) + ", " + i / 150 + "]"));
        List<Seek<List<Value>>> seeks = tuples(203, i -> "[" + key.apply(i) + "]").stream()
                .map(wanted -> new Seek<>(wanted, Seek.START, 2))
                .toList();

        List<Page<Spaces.Row>> pages = read(tx -> tx.spaces().find(space, shape("=_"), seeks, maxBytes));

        assertThat(pages.get(1).rows()).hasSize(2);
        assertThat(pages.get(202).more()).isEqualTo(maxBytes == 500);
        for (int i = 0; i < seeks.size(); i++) {
            String wanted = key.apply(i);
            List<List<Value>> oldest = tuples(i < 150 ? 2 : 0, nth -> "[" + wanted + ", " + nth + "]");
            List<List<Value>> found = tuplesOf(pages.get(i).rows());
            assertThat(found).isEqualTo(maxBytes == 500 ? oldest.subList(0, found.size()) : oldest);
            assertThat(pages.get(i).more() || i >= 150).isTrue();
        }
    }
}
