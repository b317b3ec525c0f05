package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Scale;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** No plan, batch size, engine or database changes what a program means. */
@SystemTest
class ConformanceTest {
    static Stream<ConformanceCase> wrongPrograms() throws IOException {
        return ConformanceCase.all().stream()
                .filter(program -> program.errorPlace().isPresent());
    }

    static Stream<ConformanceCase> programs() throws IOException {
        return ConformanceCase.all().stream()
                .filter(program -> program.errorPlace().isEmpty());
    }

    static Stream<Arguments> programsByDatabase() throws IOException {
        return programs().flatMap(program -> Stream.of(Kind.values()).map(kind -> Arguments.of(program, kind)));
    }

    /** The slow tests give the databases a program each in turn, and at their full size both. */
    static Stream<Arguments> programsByAlternateDatabase() throws IOException {
        List<Kind> kinds = List.of(Kind.values());
        List<ConformanceCase> programs = programs().toList();
        return IntStream.range(0, programs.size()).boxed().flatMap(nth -> IntStream.range(0, Scale.of(1, 2))
                .mapToObj(turn -> Arguments.of(programs.get(nth), kinds.get((nth + turn) % kinds.size()))));
    }

    /** A topology is slow to start, so two of each four programs are taken, unless the tests have their full size. */
    static Stream<Arguments> programsForStorm() throws IOException {
        List<Arguments> rows = programsByAlternateDatabase().toList();
        return IntStream.range(0, rows.size())
                .filter(nth -> nth % 4 < Scale.of(2, 4))
                .mapToObj(rows::get);
    }

    static Stream<Arguments> programsByDatabaseAndFlags() throws IOException {
        return programsByAlternateDatabase().flatMap(row -> Stream.of("--no-fuse", "--batch 1", "--lanes 2")
                .filter(flags -> !flags.contains("--lanes") || !((ConformanceCase) row.get()[0]).needsOneLane())
                .map(flags -> Arguments.of(row.get()[0], row.get()[1], flags)));
    }

    @ParameterizedTest
    @MethodSource("wrongPrograms")
    void aWrongProgramIsRefusedAtItsPlace(ConformanceCase program, Workspace work) {
        Result result = work.klaim("check " + work.write(program.name(), program.text()))
                .exits(2);

        assertThat(result.err()).contains(program.errorPlace().orElseThrow());
    }

    @ParameterizedTest
    @MethodSource("programsByDatabase")
    void inOneDatabase(ConformanceCase program, Kind kind, Workspace work) {
        underOtherFlags(program, kind, "", work);
    }

    @ParameterizedTest
    @MethodSource("programsByDatabaseAndFlags")
    @Slow
    void underOtherFlags(ConformanceCase program, Kind kind, String flags, Workspace work) {
        work.store(kind);
        program.check(work, flags);
        work.assertHistoriesAgreeWithTheStores();
    }

    /** No {@code atomic} block of these programs touches two localities, so each program allows this, its selects aside. */
    @ParameterizedTest
    @MethodSource("programsByAlternateDatabase")
    @Slow
    void withEachLocalityInADatabaseOfItsOwn(ConformanceCase program, Kind first, Workspace work) {
        Kind kind = first;
        Database selected = null;
        for (String locality : program.localities()) {
            if (!program.selected().contains(locality)) {
                work.site(locality, kind);
            } else {
                selected = selected == null ? work.site(locality, kind) : work.site(locality, selected);
            }
            kind = kind == Kind.SQLITE ? Kind.POSTGRES : Kind.SQLITE;
        }
        program.check(work, "", !program.addsOnASecondVisit());
    }

    /** Fused, a program in one database is all spouts. Without fusing its batches go through bolts. */
    @ParameterizedTest
    @MethodSource("programsForStorm")
    @Slow
    void onStorm(ConformanceCase program, Kind kind, Workspace work) {
        work.store(kind);
        program.check(work, kind == Kind.SQLITE ? "--engine storm --no-fuse" : "--engine storm");
    }
}
