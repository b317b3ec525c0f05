package io.klaimflow.cli.options;

import io.klaimflow.api.internal.Naming;
import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.sql.SqlDriver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the localities live. A flag wins over the environment, and that over the configuration file. */
public final class SiteOptions {
    private static final String DEFAULT_STORE = "klaim.db";
    private static final String DEFAULT_CONFIG = "klaim.toml";

    @Option(
            names = "--store",
            paramLabel = "URL",
            description = "The default database: a SQLite file or postgres://... Default: KLAIM_STORE, or klaim.db.")
    @Nullable
    String store;

    @Option(
            names = "--site",
            paramLabel = "LOCALITY=URL",
            description =
                    "Where one locality lives: a database, http(s)://..., java:CLASS or kafka://HOST:PORT/TOPIC. Repeats.")
    List<String> sites = new ArrayList<>();

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The same in a file. Default: klaim.toml, if present.")
    @Nullable
    String config;

    @Option(
            names = "--classpath",
            paramLabel = "PATH",
            description = "Jars and folders with the classes of java: sites. Repeats.")
    List<String> classpath = new ArrayList<>();

    /** The localities that have a site, once the settings have been read. */
    private List<String> configured = List.of();

    /** Connects to nothing yet. */
    public Sites sites(CliEnvironment environment) {
        return opener(environment).get();
    }

    /** Reads the settings once. */
    Supplier<Sites> opener(CliEnvironment environment) {
        Settings settings = settings(environment, Map.of());
        ClassLoader classes = Classpath.loader(classpath(environment));
        return () -> new Sites(new SqlDriver(environment.env()), settings, classes);
    }

    public List<Path> classpath(CliEnvironment environment) {
        return Classpath.entries(classpath, environment::path);
    }

    /** @param overrides take the place of the environment's own variables */
    public Settings settings(CliEnvironment environment, Map<String, String> overrides) {
        Map<String, String> env = new LinkedHashMap<>(environment.env());
        env.putAll(overrides);
        Path cwd = environment.cwd();
        String name = config == null ? DEFAULT_CONFIG : config;
        Config file = config == null && !Files.exists(environment.path(name))
                ? Config.NONE
                : new ConfigFile(environment.path(name), name, env).read();

        Map<String, String> urls = flagged();
        urls.replaceAll((locality, url) -> Config.resolve(cwd, url));
        String fromEnv = env.getOrDefault("KLAIM_STORE", "");
        String defaultUrl = store != null || !fromEnv.isEmpty()
                ? Config.resolve(cwd, store != null ? store : fromEnv)
                : file.store().map(Supplier::get).orElseGet(() -> Config.resolve(cwd, DEFAULT_STORE));
        List<SiteSettings> all = file.sitesWith(urls);
        configured = all.stream().map(SiteSettings::locality).toList();
        return new Settings(defaultUrl, all, file.limits(), file.history());
    }

    /** A misspelt locality would quietly leave the real one in the default store. */
    public void warnOfUndeclared(Program program, Terminal terminal) {
        for (String locality : flagged().keySet()) {
            if (!program.localities().containsKey(locality)) {
                terminal.warn("--site names '" + locality + "', which the program does not declare" + "; "
                        + Spelling.hint(locality, program.localities().keySet(), "it has no effect"));
            }
        }
        // A file may serve several programs, so only a near miss of a locality that has no site is suspect.
        List<String> unplaced = program.localities().keySet().stream()
                .filter(locality -> !configured.contains(locality))
                .toList();
        for (String locality : configured) {
            String hint = Spelling.hint(locality, unplaced, "");
            if (!hint.isEmpty()
                    && !program.localities().containsKey(locality)
                    && !flagged().containsKey(locality)) {
                terminal.warn(
                        "the configuration has [sites." + locality + "], which the program does not declare; " + hint);
            }
        }
    }

    private Map<String, String> flagged() {
        Map<String, String> urls = new LinkedHashMap<>();
        for (String site : sites) {
            Map.Entry<String, String> pair = OptionValues.pair("--site", "LOCALITY=URL", site);
            if (urls.put(Naming.locality(pair.getKey()), pair.getValue()) != null) {
                throw new Refusal("--site names '" + pair.getKey() + "' twice");
            }
        }
        return urls;
    }
}
