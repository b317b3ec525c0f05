package io.klaimflow.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.FileWriter;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String LANGUAGE = "io.klaimflow.lang..";
    private static final String SQL = "io.klaimflow.sql..";
    private static final String STORM = "io.klaimflow.storm..";

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/io/klaimflow/testkit/"))
            .withImportOption(location -> !location.contains("/io/klaimflow/system/"))
            .importPackages("io.klaimflow");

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
                .layer("storm")
                .definedBy(STORM)
                .layer("cli")
                .definedBy("io.klaimflow.cli..")
                .whereLayer("language")
                .mayNotAccessAnyLayer()
                .whereLayer("runtime")
                .mayOnlyAccessLayers("language")
                .whereLayer("sql")
                .mayOnlyAccessLayers("language", "runtime")
                .whereLayer("storm")
                .mayOnlyAccessLayers("runtime")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .check(PRODUCT);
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
    void onlyTheSqlModuleKnowsJdbc() {
        noClasses()
                .that()
                .resideOutsideOfPackage(SQL)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "javax.sql..", "org.sqlite..", "org.postgresql..")
                .check(PRODUCT);
    }
}
