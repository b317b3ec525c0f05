package io.klaimflow.cli.options;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.sql.SqlDriver;
import io.klaimflow.sql.postgres.url.PostgresUrl;
import io.klaimflow.storm.Submission;
import io.klaimflow.storm.WorkerVariables;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Packs and opens the sites of Storm workers. The module {@code storm} cannot, as it sees neither programs nor SQL.
 *
 * @param libpq the submitter's {@code PG*} variables, so that the workers reach the same databases as securely
 */
public record WorkerSites(WorkerVariables variables, Map<String, String> libpq) implements Submission.SiteOpener {
    /** This record is public on the cluster, so no password stays in it. */
    public WorkerSites {
        libpq = libpq.entrySet().stream()
                .filter(variable -> PostgresUrl.isVariable(variable.getKey())
                        && !variable.getKey().equals("PGPASSWORD"))
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /**
     * The settings that {@link #open} takes, without webhooks and the sites of other programs, whose secrets must not be sent. A locality
     * in one of the plan's databases is kept, since the site may be named after it.
     */
    public static String pack(Settings settings, Plan plan, ProgramTexts texts, Sites sites) {
        Predicate<String> declared = locality -> texts.all().stream()
                .anyMatch(text -> text.program().localities().containsKey(locality)
                        && !(text.locality(locality).kind() instanceof Locality.Webhook));
        Predicate<String> sharing = locality ->
                !sites.siteOf(locality).equals(Sites.DEFAULT) && plan.sites().containsKey(sites.siteOf(locality));
        return new Settings(
                        settings.store(),
                        settings.sites().stream()
                                .filter(site -> declared.or(sharing).test(site.locality()))
                                .toList(),
                        settings.limits(),
                        settings.history())
                .toJson();
    }

    @Override
    public Sites open(String secrets) {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.putAll(libpq);
        return new Sites(
                new SqlDriver(environment),
                variables.unpack(secrets, System.getenv()),
                WorkerSites.class.getClassLoader());
    }
}
