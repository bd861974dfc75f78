package org.psd4j;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.predictor.Predictor;
import org.psd4j.internal.training.Sparsity;
import org.psd4j.options.Encoder;

class ArchitectureTest {
    private static final List<String> TOP_DOWN = List.of(
            "org.psd4j.model..",
            "org.psd4j",
            "org.psd4j.internal.pretrain..",
            "org.psd4j.internal.layer..",
            "org.psd4j.internal.training..",
            "org.psd4j.internal.stage..",
            "org.psd4j.internal.predictor..",
            "org.psd4j.internal.geometry..",
            "org.psd4j.internal.classify..",
            "org.psd4j.internal.anomaly..",
            "org.psd4j.solver..",
            "org.psd4j.internal.kernel..",
            "org.psd4j.internal.io..",
            "org.psd4j.spi..",
            "org.psd4j.options..");
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("org.psd4j");

    @Test
    void importsPointDownOnly() {
        for (int level = 1; level < TOP_DOWN.size(); level++) {
            noClasses()
                    .that()
                    .resideInAPackage(TOP_DOWN.get(level))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(TOP_DOWN.subList(0, level).toArray(String[]::new))
                    .check(CLASSES);
        }
    }

    @Test
    void noClassAsksWhichCaseOfAChoiceALayerHas() {
        List<Class<?>> choices = List.of(Geometry.class, Predictor.class, Sparsity.class);
        assertThat(CLASSES.stream()
                        .flatMap(type -> type.getCodeUnits().stream())
                        .flatMap(unit -> unit.getInstanceofChecks().stream())
                        .filter(check -> choices.stream().anyMatch(check.getRawType()::isAssignableTo))
                        .filter(check -> !check.getOwner().getName().equals("equals")))
                .isEmpty();
    }

    @Test
    void theMathematicsIsFreeOfDl4j() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..training..", "..stage..", "..predictor..", "..geometry..", "..solver..", "..kernel..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.deeplearning4j..")
                .check(CLASSES);
    }

    @Test
    void noInternalClassAsksWhichEncoderALayerHas() {
        noClasses()
                .that()
                .resideInAPackage("..internal..")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(Encoder.class)
                .check(CLASSES);
    }
}
