package io.klaimflow.cli.options;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import io.klaimflow.api.RefusalException;
import io.klaimflow.api.internal.Naming;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.audit.HistoryRule;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads {@code klaim.toml}. No message quotes a value, since any may be a secret. Only this class loads the TOML library.
 *
 * @param name the file's name as the user gave it
 */
record ConfigFile(Path path, String name, Map<String, String> env) {
    private static final List<String> KEYS =
            List.of("store", "sites", TurnLimits.TIME, TurnLimits.MEMORY, HistoryRule.KEEP, HistoryRule.ALL);
    private static final Pattern VARIABLE = Pattern.compile("\\$\\$\\{|\\$\\{([A-Za-z_][A-Za-z0-9_]*)}|\\$\\{");

    Config read() {
        JsonNode root = parse();
        for (Map.Entry<String, JsonNode> setting : root.properties()) {
            if (!KEYS.contains(setting.getKey())) {
                throw refusal("unknown key '" + setting.getKey() + "'; "
                        + Spelling.hint(setting.getKey(), KEYS, "the keys at the top are: " + String.join(", ", KEYS)));
            }
        }
        Map<String, Map<String, Supplier<Value>>> sites = new LinkedHashMap<>();
        if (root.has("sites")) {
            table(root.get("sites"), "sites")
                    .properties()
                    .forEach(site ->
                            sites.put(locality(site.getKey()), site(site.getValue(), "sites." + site.getKey())));
        }
        return new Config(
                name,
                Optional.ofNullable(root.get("store")).map(store -> url(store, "store")),
                sites,
                limits(root),
                history(root));
    }

    private HistoryRule history(JsonNode root) {
        JsonNode all = root.path(HistoryRule.ALL);
        if (!all.isMissingNode() && !all.isBoolean()) {
            throw refusal(HistoryRule.ALL + " must be true or false, without quotes");
        }
        if (!root.has(HistoryRule.KEEP)) {
            return new HistoryRule(HistoryRule.DEFAULT.keep(), all.asBoolean());
        }
        String keep = expand(root.get(HistoryRule.KEEP).asText(), HistoryRule.KEEP, false);
        // A bare number would be milliseconds, where days were meant.
        return new HistoryRule(
                keep.equals("off")
                        ? Duration.ZERO
                        : time(
                                keep.matches("[0-9]+") ? "" : keep,
                                HistoryRule.KEEP + " must be \"off\", or a duration such as \"7d\" or \"12h\""),
                all.asBoolean());
    }

    private TurnLimits limits(JsonNode root) {
        TurnLimits limits = TurnLimits.DEFAULT;
        if (root.has(TurnLimits.TIME)) {
            limits = limits.withTime(time(
                    expand(root.get(TurnLimits.TIME).asText(), TurnLimits.TIME, false),
                    TurnLimits.TIME + " must be a duration above zero, such as \"30s\" or \"2m\""));
        }
        if (root.has(TurnLimits.MEMORY)) {
            Matcher size = Pattern.compile("([1-9][0-9]{0,5}) ?([MG])i?B")
                    .matcher(expand(root.get(TurnLimits.MEMORY).asText(), TurnLimits.MEMORY, false));
            if (!size.matches()) {
                throw refusal(TurnLimits.MEMORY + " must be a size such as \"128MiB\" or \"2GiB\"");
            }
            limits = limits.withBytes(
                    Long.parseLong(size.group(1)) << (size.group(2).equals("M") ? 20 : 30));
        }
        return limits;
    }

    private Duration time(String given, String otherwise) {
        try {
            Duration time = Klaim.duration(given);
            if (!time.isZero()) {
                return time;
            }
        } catch (Failure e) {
            // Its message would quote the value.
        }
        throw refusal(otherwise);
    }

    private Map<String, Supplier<Value>> site(JsonNode node, String siteKey) {
        Map<String, Supplier<Value>> site = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> setting : table(node, siteKey).properties()) {
            String key = siteKey + "." + setting.getKey();
            if (setting.getKey().equals(SiteSettings.URL)) {
                Supplier<String> url = url(setting.getValue(), key);
                site.put(setting.getKey(), () -> new Value.Str(url.get()));
            } else {
                site.put(setting.getKey(), () -> value(setting.getValue(), key));
            }
        }
        return site;
    }

    private Value value(JsonNode node, String key) {
        if (node.isObject()) {
            Map<String, Value> fields = new HashMap<>();
            node.properties()
                    .forEach(field -> fields.put(field.getKey(), value(field.getValue(), key + "." + field.getKey())));
            return Value.Obj.of(fields);
        } else if (node.isArray()) {
            return Value.Seq.of(node.valueStream().map(item -> value(item, key)).toList());
        } else if (node.isBoolean()) {
            return Value.Bool.of(node.booleanValue());
        } else if (node.isIntegralNumber()) {
            return new Value.Num(node.decimalValue());
        }
        return new Value.Str(expand(node.asText(), key, false));
    }

    private JsonNode parse() {
        try {
            return new TomlMapper().readTree(TextFiles.read(path, name));
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            String place = at == null ? "" : ":" + at.getLineNr() + ":" + at.getColumnNr();
            throw new Refusal(name + place + ": this is not TOML: " + e.getOriginalMessage());
        }
    }

    private JsonNode table(JsonNode node, String key) {
        if (!node.isObject()) {
            throw refusal(key + " must be a table, as in [sites.orders] followed by url = \"orders.db\"");
        }
        return node;
    }

    private String locality(String key) {
        try {
            return Naming.locality(key);
        } catch (RefusalException e) {
            throw refusal(String.valueOf(e.getMessage()));
        }
    }

    private Supplier<String> url(JsonNode node, String key) {
        if (!node.isTextual()) {
            throw refusal(key + " must be a string");
        }
        return () -> Config.resolve(path.resolveSibling(""), expand(node.textValue(), key, true));
    }

    private String expand(String text, String key, boolean isUrl) {
        return VARIABLE.matcher(text).replaceAll(variable -> {
            if (variable.group().equals("$${")) {
                return Matcher.quoteReplacement("${");
            }
            if (variable.group(1) == null) {
                throw refusal(
                        key + " has a ${ that is not of the form ${NAME}; write $${ for the characters themselves");
            }
            String value = env.get(variable.group(1));
            if (value == null) {
                throw refusal(key + " needs the environment variable " + variable.group(1) + ", which is not set");
            }
            // A password's @, / or & must not end it. Elsewhere a variable may stand for a host and port, or a whole
            // URL.
            String before = text.substring(0, variable.start());
            boolean inUserInfo = before.matches("(?s).*://[^/@]*")
                    && text.substring(variable.end()).matches("(?s)[^/]*@.*");
            boolean inQuery = before.matches("(?s).*://.*[?&][^&=]+=[^&]*");
            return Matcher.quoteReplacement(
                    isUrl && (inUserInfo || inQuery)
                            ? URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20")
                            : value);
        });
    }

    private Refusal refusal(String problem) {
        return new Refusal(name + ": " + problem);
    }
}
