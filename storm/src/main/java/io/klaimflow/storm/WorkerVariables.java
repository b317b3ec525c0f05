package io.klaimflow.storm;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Settings;
import java.io.Serializable;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The variables of {@code --worker-env}. The settings are sent with placeholders, which each worker fills in. */
public record WorkerVariables(List<String> names) implements Serializable {
    public WorkerVariables {
        names = List.copyOf(names);
    }

    public Map<String, String> placeholders() {
        return names.stream().distinct().collect(Collectors.toMap(name -> name, WorkerVariables::placeholder));
    }

    public void requireUsed(Settings settings) {
        String packed = settings.toJson();
        for (String variable : names) {
            if (!variable.matches("[A-Za-z_][A-Za-z0-9_]*")) {
                throw new Refusal("--worker-env needs the name of a variable, without a value");
            }
            if (!packed.contains(placeholder(variable)) && !packed.contains(encoded(placeholder(variable)))) {
                throw new Refusal("--worker-env names " + variable + ", which no setting uses as ${" + variable + "}");
            }
        }
    }

    public Settings unpack(String packed, Map<String, String> env) {
        String json = packed;
        for (String variable : names) {
            String value = env.get(variable);
            if (value == null) {
                throw new Refusal("the worker's environment lacks " + variable + ", which --worker-env left to it");
            }
            String escaped = new String(JsonStringEncoder.getInstance().quoteAsString(value));
            // The placeholder was percent-encoded wherever the value would have been.
            json = json.replace(encoded(placeholder(variable)), encoded(value)).replace(placeholder(variable), escaped);
        }
        return Settings.fromJson(json);
    }

    /** It looks like a URL, so that a variable that holds a whole store URL is not resolved as a relative path. */
    private static String placeholder(String variable) {
        return "klaim-worker-env://" + variable + ";";
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
