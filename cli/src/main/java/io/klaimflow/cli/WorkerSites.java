package io.klaimflow.cli;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.sql.SqlDriver;
import io.klaimflow.storm.SiteOpener;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Sends a command's settings to the workers of a cluster. Where a variable is left to the workers' environment the
 * settings hold a mark instead of its value, and each worker fills that in.
 *
 * @param variables those that are left to the workers
 */
record WorkerSites(List<String> variables) implements SiteOpener {
    WorkerSites {
        variables = List.copyOf(variables);
    }

    /** All the settings, with marks for the variables that are left to the workers. */
    Settings marked(SiteOptions where, Invocation invocation) {
        Console console = invocation.console();
        Map<String, String> env = new HashMap<>(console.env());
        variables.forEach(variable -> env.put(variable, mark(variable)));
        Console marked = new Console(console.in(), console.out(), console.err(), env, console.cwd(), false, false);
        Settings settings = where.settings(new Invocation(marked, invocation.terminal(), invocation.stopRequests()));
        String packed = settings.toJson();
        for (String variable : variables) {
            if (!variable.matches("[A-Za-z_][A-Za-z0-9_]*")) {
                throw new Refusal("--worker-env needs the name of a variable, without a value");
            }
            if (!packed.contains(mark(variable)) && !packed.contains(encoded(mark(variable)))) {
                throw new Refusal("--worker-env names " + variable + ", which no setting uses as ${" + variable + "}");
            }
        }
        return settings;
    }

    /**
     * The secrets that {@link #open} takes, without those of other programs. A locality that shares one of the plan's databases
     * stays, since the site may be named after it.
     */
    static String pack(Settings settings, Plan plan, ProgramTexts texts, Sites sites) {
        Predicate<String> declared = locality -> texts.all().stream()
                .anyMatch(text -> text.program().localities().containsKey(locality));
        Predicate<String> sharing = locality ->
                !sites.siteOf(locality).equals(Sites.DEFAULT) && plan.sites().containsKey(sites.siteOf(locality));
        return new Settings(
                        settings.store(),
                        settings.sites().stream()
                                .filter(site -> declared.or(sharing).test(site.locality()))
                                .toList(),
                        settings.limits())
                .toJson();
    }

    @Override
    public Sites open(String secrets) {
        return new Sites(new SqlDriver(), unpack(secrets, System.getenv()), WorkerSites.class.getClassLoader());
    }

    Settings unpack(String packed, Map<String, String> env) {
        String json = packed;
        for (String variable : variables) {
            String value = env.get(variable);
            if (value == null) {
                throw new Refusal("the worker's environment lacks " + variable + ", which --worker-env left to it");
            }
            String quoted = Json.write(new Value.Str(value));
            // The mark was percent-encoded wherever the value would have been.
            json = json.replace(encoded(mark(variable)), encoded(value))
                    .replace(mark(variable), quoted.substring(1, quoted.length() - 1));
        }
        return Settings.fromJson(json);
    }

    /** It looks like a URL, so that it is not taken for a relative path where it stands for a whole one. */
    private static String mark(String variable) {
        return "klaim-worker-env://" + variable + ";";
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
