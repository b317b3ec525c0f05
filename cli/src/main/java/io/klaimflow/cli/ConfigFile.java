package io.klaimflow.cli;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.Refusal;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code klaim.toml}. No message quotes a value, since any may be a secret. Only this class loads the TOML library. */
final class ConfigFile {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_][A-Za-z0-9_]*)}|\\$\\{");

    private final Path path;
    private final String name;
    private final Map<String, String> env;

    private ConfigFile(Path path, String name, Map<String, String> env) {
        this.path = path;
        this.name = name;
        this.env = env;
    }

    /** @param name as the user gave it */
    static Config read(Path path, String name, Map<String, String> env) {
        return new ConfigFile(path, name, env).read();
    }

    private Config read() {
        JsonNode root = parse();
        allowOnly(root, "", List.of("store", "sites"));
        Map<String, Supplier<String>> sites = new LinkedHashMap<>();
        if (root.has("sites")) {
            for (Map.Entry<String, JsonNode> site :
                    table(root.get("sites"), "sites").properties()) {
                String key = "sites." + site.getKey();
                allowOnly(table(site.getValue(), key), key + ".", List.of("url"));
                if (!site.getValue().has("url")) {
                    throw refusal("[" + key + "] needs a url");
                }
                sites.put(locality(site.getKey()), url(site.getValue().get("url"), key + ".url"));
            }
        }
        return new Config(Optional.ofNullable(root.get("store")).map(store -> url(store, "store")), sites);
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

    private void allowOnly(JsonNode table, String prefix, List<String> keys) {
        for (Map.Entry<String, JsonNode> setting : table.properties()) {
            if (!keys.contains(setting.getKey())) {
                throw refusal("unknown key '" + prefix + setting.getKey() + "'" + "; "
                        + Spelling.hint(setting.getKey(), keys, "the keys here are: " + String.join(", ", keys)));
            }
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
            return Arguments.locality(key);
        } catch (Refusal e) {
            throw refusal(String.valueOf(e.getMessage()));
        }
    }

    private Supplier<String> url(JsonNode node, String key) {
        if (!node.isTextual()) {
            throw refusal(key + " must be a string");
        }
        return () -> Config.resolve(path.resolveSibling(""), expand(node.textValue(), key));
    }

    private String expand(String url, String key) {
        return VARIABLE.matcher(url).replaceAll(variable -> {
            if (variable.group(1) == null) {
                throw refusal(key + " has a ${ that is not of the form ${NAME}");
            }
            String value = env.get(variable.group(1));
            if (value == null) {
                throw refusal(key + " needs the environment variable " + variable.group(1) + ", which is not set");
            }
            // A password's @, / or & must not end it. Elsewhere a variable may stand for a host and port, or a whole
            // URL.
            String before = url.substring(0, variable.start());
            boolean inUserInfo = before.matches("(?s).*://[^/@]*")
                    && url.substring(variable.end()).matches("(?s)[^/]*@.*");
            boolean inQuery = before.matches("(?s).*://.*[?&][^&=]+=[^&]*");
            return Matcher.quoteReplacement(
                    inUserInfo || inQuery
                            ? URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20")
                            : value);
        });
    }

    private Refusal refusal(String problem) {
        return new Refusal(name + ": " + problem);
    }
}
