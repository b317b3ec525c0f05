package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ActionSpans;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.site.Endpoints;
import io.klaimflow.runtime.site.Sites;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes the plan of a program: a flow for each locality that has triggers, one for each site that resumes the instances stored there, and one for each service. */
public final class Planner {
    private final String program;
    private final ProgramTexts texts;
    private final ProgramText text;
    private final PlanOptions options;
    private final Endpoints endpoints;
    private final SortedMap<String, String> tables = new TreeMap<>();
    private final SortedMap<String, String> placement = new TreeMap<>();
    private final SortedMap<String, Plan.Site> sites = new TreeMap<>();

    private Planner(String program, ProgramTexts texts, Endpoints endpoints, PlanOptions options) {
        this.endpoints = endpoints;
        this.program = program;
        this.texts = texts;
        this.text = texts.newest();
        this.options = options;
    }

    /**
     * Plans without touching a store, unless {@code storeId} does.
     *
     * @throws Refusal if the program cannot run on these sites
     */
    public static Plan plan(
            String program, ProgramTexts texts, Sites sites, UnaryOperator<String> storeId, PlanOptions options) {
        Planner planner = new Planner(program, texts, sites.endpoints(), options);
        planner.place(sites, storeId);
        return planner.plan();
    }

    private void place(Sites configured, UnaryOperator<String> storeId) {
        for (ProgramText version : texts.all()) {
            for (Space space : version.localities()) {
                if (space.isStored() || space.isInbound()) {
                    placement.put(space.name(), configured.siteOf(space.name()));
                }
                if (space.isUserTable() || space.kind() instanceof Locality.Changes) {
                    tables.put(space.name(), endpoints.table(space.name()));
                }
            }
        }
        configured.check(text.program());
        Stream.concat(Stream.of(Sites.DEFAULT), placement.values().stream())
                .distinct()
                .forEach(site -> sites.put(site, new Plan.Site(configured.address(site), storeId.apply(site))));
    }

    private Plan plan() {
        texts.all().forEach(this::checkSingleSites);
        StepGraph graph = new StepGraph(texts, space -> Plan.siteOf(space, placement), tables);
        ActionSpans spans = new ActionSpans(graph);
        Function<String, StageAssigner> chains = meaning -> new StageAssigner(flowId(meaning), graph, spans, options);
        Set<String> needingOrder = LaneRules.needingOrder(graph);
        List<Flow> flows = new ArrayList<>();
        text.program().processes().stream()
                .filter(Program.TopLevel::trigger)
                .collect(Collectors.groupingBy(
                        process -> text.source(text.step(process.entry())), LinkedHashMap::new, Collectors.toList()))
                .forEach((source, triggers) ->
                        flows.add(triggerFlow(source, triggers, chains, needingOrder.contains(source.name()))));
        List<Step> resumable = resumableSteps();
        sites.keySet().forEach(site -> flows.add(resumeFlow(site, resumable, chains.apply("resume " + site))));
        destinations(Locality.Service.class)
                .forEach(service -> flows.add(callsFlow(service, chains.apply("calls " + service))));
        // Each must have a site.
        destinations(Locality.Kafka.class).forEach(endpoints::topic);
        text.triggerHeads().stream()
                .map(text::source)
                .filter(source -> source.kind() instanceof Locality.Kafka)
                .forEach(source -> endpoints.topic(source.name()));
        return new Plan(
                program,
                texts.all().stream().map(ProgramText::id).toList(),
                sites,
                placement,
                tables,
                options.lanes(),
                flows);
    }

    private void checkSingleSites(ProgramText version) {
        for (Step step : version.program().steps()) {
            Map<String, String> localityBySite = new LinkedHashMap<>();
            for (Op.Located action : version.actions(step)) {
                List<Space> spaces = version.possibleSpaces(action.place());
                if (spaces.size() == 1) {
                    Space space = spaces.get(0);
                    localityBySite.putIfAbsent(
                            Plan.siteOf(space, placement), space.equals(Space.FRESH) ? "a fresh space" : space.name());
                }
            }
            if (localityBySite.size() > 1) {
                throw new Refusal(version.program().lineOf(step)
                        + (version.equals(text) ? "" : " of an older text that instances still run")
                        + (step.op() instanceof Op.Select
                                ? ": a select waits in one database, but "
                                : ": an atomic block must stay in one database, but ")
                        + String.join(" and ", localityBySite.values())
                        + " are in different ones");
            }
        }
    }

    /** What is not a space or queue is read in one order, so only its keys can be spread over lanes. */
    private Flow triggerFlow(
            Space source, List<Program.TopLevel> triggers, Function<String, StageAssigner> chains, boolean needsOrder) {
        StageAssigner chain = chains.apply((source.isStored() ? "triggers " : "feed ") + source.name());
        chain.beginWith(text.triggerHeads(source.name()));
        chain.add(withCallees(triggers.stream()
                .flatMap(trigger -> text.steps(trigger.entry() + 1, trigger.last()).stream())
                .toList()));
        boolean spreads = text.hasKeys(source.name()) || (source.isStored() && !needsOrder);
        return chain.toFlow(
                source.isStored() ? Flow.Kind.TRIGGER : Flow.Kind.FEED, source.name(), spreads ? options.lanes() : 1);
    }

    private Flow callsFlow(String service, StageAssigner chain) {
        chain.addCaller(
                endpoints.service(service).policy().guarantee().orElse(options.guarantee()),
                text.locatedSteps().stream()
                        .filter(step -> text.destination(step, Locality.Service.class)
                                .map(Space::name)
                                .equals(Optional.of(service)))
                        .toList());
        return chain.toFlow(Flow.Kind.CALLS, service, 1);
    }

    /** The localities of a kind that some text has an {@code out} to. */
    private List<String> destinations(Class<? extends Locality.Kind> kind) {
        return texts.all().stream()
                .flatMap(version ->
                        version.locatedSteps().stream().flatMap(step -> version.destination(step, kind).stream()))
                .map(Space::name)
                .distinct()
                .sorted()
                .toList();
    }

    /** Any instance can turn up here, through a retry or from an older text, so each site and topic has a general stage. */
    private Flow resumeFlow(String site, List<Step> resumable, StageAssigner chain) {
        chain.beginAt(site, sites.keySet());
        chain.add(resumable);
        destinations(Locality.Kafka.class).forEach(chain::addGeneralTopic);
        return chain.toFlow(Flow.Kind.RESUME, null, options.lanes());
    }

    /** The steps, and then those of each {@code proc} that they can reach. */
    private List<Step> withCallees(List<Step> steps) {
        List<Step> all = new ArrayList<>(steps);
        Set<Program.Proc> seen = new HashSet<>();
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).op() instanceof Op.Call call) {
                text.proc(call.name(), call.arguments().size())
                        .filter(seen::add)
                        .ifPresent(proc -> all.addAll(text.steps(proc.entry(), proc.last())));
            }
        }
        return all;
    }

    /** What the resume flows run as a rule: run-once processes, procs, and a trigger from its first pause on. */
    private List<Step> resumableSteps() {
        List<Step> steps = new ArrayList<>();
        for (Program.TopLevel process : text.program().processes()) {
            int first = process.trigger() ? firstResumable(process) : process.entry();
            steps.addAll(text.steps(first, process.last()));
        }
        text.program().procs().forEach(proc -> steps.addAll(text.steps(proc.entry(), proc.last())));
        return steps;
    }

    private int firstResumable(Program.TopLevel trigger) {
        return text.steps(trigger.entry() + 1, trigger.last()).stream()
                .flatMap(step -> text.destination(step, Locality.Service.class).isPresent()
                        ? Stream.of(step.index())
                        : step.op().successors().stream()
                                .filter(next -> step.op() instanceof Op.Await || step.op() instanceof Op.Sleep))
                .filter(next -> next != Step.END)
                .min(Comparator.naturalOrder())
                .orElse(Step.END);
    }

    private String flowId(String meaning) {
        return Hashes.hex(program + "\n" + meaning, StageAssigner.ID_LENGTH);
    }
}
