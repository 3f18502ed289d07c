package advisorylock;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> LAYERS = List.of(
            "lock", "rule", "config", "source", "track", "report", "storage", "metrics", "web", "daemon", "cli");
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("advisorylock");

    private static String[] packages(List<String> layers) {
        return layers.stream().map(layer -> "advisorylock." + layer + "..").toArray(String[]::new);
    }

    @Test
    void importsPointOnlyAtEarlierLayers() {
        noClasses().should().resideOutsideOfPackages(packages(LAYERS)).check(PRODUCT);
        for (int i = 1; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(0, i)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(i, LAYERS.size())))
                    .check(PRODUCT);
        }
    }

    @Test
    void onlySourcesUseJdbc() {
        noClasses()
                .that()
                .resideOutsideOfPackage("advisorylock.source..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "javax.sql..", "com.zaxxer..", "org.postgresql..", "com.mysql..")
                .check(PRODUCT);
    }

    @Test
    void theCoreHasNoClockAndNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(List.of("lock", "rule", "track", "report", "metrics")))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.net..", "java.nio.file..", "java.util.logging..", "advisorylock.source..")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(PRODUCT);
    }
}
