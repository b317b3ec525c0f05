package io.klaimflow.lang.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.Programs;
import io.klaimflow.lang.eval.Builtin;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The TextMate grammar repeats the language's words, so it must be kept from drifting. */
class EditorGrammarTest {
    private static final Pattern ALTERNATIVES = Pattern.compile("\\((\\w+(?:\\|\\w+)+)\\)");
    private static final Value GRAMMAR = file("klaim.tmLanguage.json");

    private static Value file(String name) {
        return Json.parse(Programs.read(Programs.ROOT.resolve("editors").resolve(name)));
    }

    private static Value field(Value object, String name) {
        return ((Value.Obj) object).fields().get(name);
    }

    private static List<Value> items(Value object, String name) {
        return ((Value.Seq) field(object, name)).items();
    }

    private static String text(Value object, String name) {
        return ((Value.Str) field(object, name)).value();
    }

    /** The words that are listed by the rules with one of these scopes. */
    private static List<String> words(String... scopes) {
        return items(GRAMMAR, "patterns").stream()
                .filter(rule ->
                        Stream.of(scopes).anyMatch(scope -> Json.write(rule).contains('"' + scope)))
                .flatMap(rule -> ALTERNATIVES.matcher(text(rule, "match")).results())
                .flatMap(list -> Stream.of(list.group(1).split("\\|")))
                .toList();
    }

    @Test
    void listsTheWordsOfTheLanguage() {
        assertThat(words(
                        "keyword.control",
                        "keyword.other",
                        "keyword.operator.word",
                        "constant.language",
                        "variable.language"))
                .containsExactlyInAnyOrderElementsOf(Token.RESERVED);
        assertThat(words("support.function")).containsExactlyInAnyOrderElementsOf(Builtin.names());
        assertThat(words("support.type")).containsExactlyInAnyOrderElementsOf(ExpressionParser.TYPES.keySet());
        assertThat(words("storage.type")).containsExactlyInAnyOrderElementsOf(Parser.KINDS);
    }

    @Test
    void theExtensionPointsAtTheGrammar() {
        Value entry =
                items(field(file("package.json"), "contributes"), "grammars").get(0);
        assertThat(file(text(entry, "path"))).isEqualTo(GRAMMAR);
        assertThat(text(entry, "scopeName")).isEqualTo(text(GRAMMAR, "scopeName"));
    }
}
