package io.klaimflow.system;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.FileWriter;
import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.sqlite.JDBC;

class ArchitectureTest {
    private static final String LANGUAGE = "io.klaimflow.lang..";
    private static final String SQL = "io.klaimflow.sql..";
    private static final String STORM = "io.klaimflow.storm..";
    private static final String KAFKA = "io.klaimflow.kafka..";
    private static final String API = "io.klaimflow.api";
    private static final String[] JDBC = {"java.sql..", "javax.sql..", "org.sqlite..", "org.postgresql.."};

    private static final List<Path> SOURCE_FOLDERS = Stream.of(new File("../..").listFiles())
            .filter(module -> !module.getName().equals("benchmark"))
            .map(module -> module.toPath().resolve("src/main/java"))
            .toList();

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ArchitectureTest::isProduct)
            .importPackages("io.klaimflow");

    /** It goes by the class's source file, because a build may put its tests' classes anywhere. */
    private static boolean isProduct(Location location) {
        String source = location.asURI().toString().replaceFirst(".*/(io/klaimflow/[^$.]*).*", "$1.java");
        return SOURCE_FOLDERS.stream().anyMatch(folder -> Files.exists(folder.resolve(source)));
    }

    @Test
    void dependenciesPointTowardsTheLanguage() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("language")
                .definedBy(LANGUAGE)
                .layer("runtime")
                .definedBy("io.klaimflow.runtime..")
                .layer("sql")
                .definedBy(SQL)
                .layer("connectors")
                .definedBy("io.klaimflow.connectors..")
                .layer("api")
                .definedBy("io.klaimflow.api..")
                .layer("storm")
                .definedBy(STORM)
                .layer("kafka")
                .definedBy(KAFKA)
                .layer("simulation")
                .definedBy("io.klaimflow.simulation..")
                .layer("console")
                .definedBy("io.klaimflow.console..")
                .layer("files")
                .definedBy("io.klaimflow.files..")
                .layer("cli")
                .definedBy("io.klaimflow.cli..")
                .whereLayer("language")
                .mayNotAccessAnyLayer()
                .whereLayer("runtime")
                .mayOnlyAccessLayers("language")
                .whereLayer("sql")
                .mayOnlyAccessLayers("language", "runtime")
                .whereLayer("connectors")
                .mayOnlyAccessLayers("language", "runtime")
                .whereLayer("api")
                .mayOnlyAccessLayers("language", "runtime", "sql", "connectors", "simulation")
                .whereLayer("storm")
                .mayOnlyAccessLayers("runtime")
                .whereLayer("kafka")
                .mayOnlyAccessLayers("language", "runtime")
                .whereLayer("simulation")
                .mayOnlyAccessLayers("language", "runtime", "sql")
                .whereLayer("console")
                .mayOnlyAccessLayers("language", "runtime")
                .whereLayer("files")
                .mayOnlyAccessLayers("language")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .check(PRODUCT);
    }

    /** The API's factory methods make its hidden implementations, so the two packages count as one. */
    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(resideInAPackage(API), resideInAPackage(API + ".internal"))
                .check(PRODUCT);
    }

    @Test
    void noPackageIsCrowded() {
        assertThat(PRODUCT.stream()
                        .filter(type ->
                                type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                        .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting())))
                .allSatisfy((name, classes) -> assertThat(classes).as(name).isLessThanOrEqualTo(25));
    }

    @Test
    void theLanguageDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage(LANGUAGE)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.nio.file..", "java.nio.channels..", "java.net..", "java.util.logging..", "org.slf4j..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(
                        File.class,
                        FileInputStream.class,
                        FileOutputStream.class,
                        FileReader.class,
                        FileWriter.class,
                        RandomAccessFile.class,
                        PrintStream.class,
                        ProcessBuilder.class)
                .check(PRODUCT);
    }

    @Test
    void onlyTheStormModuleKnowsStorm() {
        noClasses()
                .that()
                .resideOutsideOfPackage(STORM)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.storm..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheKafkaModuleKnowsKafka() {
        noClasses()
                .that()
                .resideOutsideOfPackage(KAFKA)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.kafka..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheSqlModuleUsesJdbc() {
        noClasses()
                .that()
                .resideOutsideOfPackages(SQL, API + "..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(JDBC)
                .check(PRODUCT);
        // The API hands on its callers' connections and data sources.
        noClasses()
                .that()
                .resideInAPackage(API + "..")
                .should()
                .accessClassesThat()
                .resideInAnyPackage(JDBC)
                .check(PRODUCT);
    }

    @Test
    void theApiShowsOnlyItsOwnTypesAndTheJdks() {
        List<JavaClass> api = PRODUCT.stream()
                .filter(type -> type.getPackageName().equals(API) && isVisible(type))
                .toList();

        assertThat(api).extracting(JavaClass::getSimpleName).contains("Klaimflow", "Builder", "Space", "Run");
        for (JavaClass type : api) {
            assertThat(shownBy(type))
                    .as(type.getName())
                    .allMatch(shown ->
                            shown.isPrimitive() || shown.getPackageName().matches(API + "|javax?\\..*"));
        }
    }

    /** The types in its supertypes, fields, parameters, results and exceptions, with their type arguments. */
    private static List<JavaClass> shownBy(JavaClass type) {
        Stream<JavaType> supertypes = Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream());
        return Stream.concat(
                        supertypes.map(JavaType::getAllInvolvedRawTypes),
                        type.getMembers().stream()
                                .filter(ArchitectureTest::isVisible)
                                .map(ArchitectureTest::shownBy))
                .flatMap(Set::stream)
                .map(JavaClass::getBaseComponentType)
                .toList();
    }

    private static Set<JavaClass> shownBy(JavaMember member) {
        Set<JavaClass> shown = new HashSet<>(member.getAllInvolvedRawTypes());
        if (member instanceof JavaCodeUnit code) {
            shown.addAll(code.getExceptionTypes());
        }
        return shown;
    }

    private static boolean isVisible(HasModifiers declared) {
        return declared.getModifiers().contains(JavaModifier.PUBLIC)
                || declared.getModifiers().contains(JavaModifier.PROTECTED);
    }

    @Test
    void theLauncherNamesClassesThatExist() throws IOException {
        String names = Files.readString(Path.of("../../distribution/src/main/launch.sh"))
                .replaceFirst("(?s).*for class in (.*?); do.*", "$1");

        assertThat(names.split("[\\s\\\\]+")).allMatch(name -> PRODUCT.contain("io.klaimflow.runtime." + name));
    }
}
