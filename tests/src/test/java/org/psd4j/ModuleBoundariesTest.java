package org.psd4j;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.psd4j.zoo.data.Samples;

/** Modules meet at their public API and at {@code org.psd4j.spi}. A rule that finds no classes to check fails. */
class ModuleBoundariesTest {
    /** Each module above psd-layer has one package under {@code org.psd4j}. */
    private static final List<String> MODULES = List.of("zoo", "examples", "cli", "spark", "benchmark");

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("org.psd4j");

    @ParameterizedTest
    @FieldSource("MODULES")
    void noModuleUsesAnothersInternals(String module) {
        DescribedPredicate<JavaClass> own = resideInAPackage("org.psd4j." + module + "..");
        noClasses()
                .that(own)
                .should()
                .dependOnClassesThat(resideInAPackage("org.psd4j..internal..").and(not(own)))
                .check(CLASSES);
    }

    @Test
    void theZooAndItsDataDoNotUseTheJobs() {
        noClasses()
                .that()
                .resideInAnyPackage("org.psd4j.zoo", "org.psd4j.zoo.internal..", "org.psd4j.zoo.data..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.psd4j.zoo.job..")
                .check(CLASSES);
    }

    @Test
    void theDataAndTheArchitecturesDoNotKnowEachOthersInsides() {
        noClasses()
                .that()
                .resideInAPackage("org.psd4j.zoo.data..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.psd4j.zoo", "org.psd4j.zoo.internal..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAnyPackage("org.psd4j.zoo", "org.psd4j.zoo.internal..")
                .should()
                .dependOnClassesThat(resideInAPackage("org.psd4j.zoo.data..").and(not(equivalentTo(Samples.class))))
                .check(CLASSES);
    }

    @Test
    void nothingUsesShadedGuava() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.nd4j.shade.guava..")
                .check(CLASSES);
    }
}
