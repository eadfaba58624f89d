package dev.odradek.server.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ArchitectureTest {
  private static final Path ROOT = Path.of(System.getProperty("odradek.root"));
  private static final String PREFIX = "dev.odradek.";
  private static final List<String> MODULES =
      List.of("platform", "protocol", "log", "metadata", "replica", "coordinator", "server");
  private static JavaClasses product;

  @BeforeAll
  static void load() {
    product =
        new ClassFileImporter()
            .importPaths(
                MODULES.stream().map(module -> ROOT.resolve(module + "/target/classes")).toList());
  }

  static Stream<String> packages() {
    return product.stream()
        .map(each -> each.getPackageName().substring(PREFIX.length()))
        .distinct()
        .sorted();
  }

  @ParameterizedTest
  @MethodSource("packages")
  void aPackageImportsOnlyWhatItsDescriptionAllows(String name) throws IOException {
    String description =
        Files.readString(
            ROOT.resolve(
                name.split("\\.", 2)[0]
                    + "/src/main/java/dev/odradek/"
                    + name.replace('.', '/')
                    + "/package-info.java"));
    assertThat(description).contains("Thread:", "May import:", "@NullMarked");
    String[] allowed =
        description
            .replaceAll("(?s).*May import:(.*?)\\.\\s+\\*/.*", name + ",$1")
            .split("[,*\\s]+", -1);

    classes()
        .that()
        .resideInAPackage(PREFIX + name)
        .should()
        .onlyDependOnClassesThat(
            describe(
                "are allowed",
                other ->
                    !other.getPackageName().startsWith(PREFIX)
                        || Stream.of(allowed)
                            .anyMatch(each -> other.getPackageName().equals(PREFIX + each))))
        .check(product);
  }

  @Test
  void timeComesOnlyFromTheInjectedClock() {
    noClasses()
        .that()
        .doNotHaveSimpleName("SystemClock")
        .should()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(Thread.class, "sleep", long.class)
        .check(product);
  }

  @Test
  void theDataFolderIsReachedOnlyThroughTheDisk() {
    noClasses()
        .that()
        .resideOutsideOfPackage(PREFIX + "platform")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(
            Files.class, FileChannel.class, RandomAccessFile.class, FileOutputStream.class)
        .check(product);
  }

  @Test
  void groupsAreToldTheTimeAndKafkasOwnCodeIsNeverUsed() {
    noClasses()
        .that()
        .resideInAPackage(PREFIX + "coordinator.*")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Clock.class, Disk.class)
        .check(product);
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.kafka..")
        .check(product);
  }

  @Test
  void noStaticFieldCanBeReassigned() {
    fields().that().areStatic().should().beFinal().check(product);
  }
}
