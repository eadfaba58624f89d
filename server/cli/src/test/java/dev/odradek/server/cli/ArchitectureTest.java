package dev.odradek.server.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.server.logging.Loggers;
import java.io.FileOutputStream;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the rules that Maven cannot. Maven itself keeps the modules in one direction. */
class ArchitectureTest {
  private static final Pattern READS_THE_TIME_OR_SLEEPS =
      Pattern.compile(
          String.join(
              "|",
              "java\\.lang\\.System\\.(currentTimeMillis|nanoTime)\\(.*",
              "java\\.time\\.\\w+\\.now\\(.*",
              "java\\.time\\.(Clock|InstantSource)\\.(system|tick)\\w*\\(.*",
              "java\\.util\\.(Date|GregorianCalendar)\\.<init>\\(\\)",
              "java\\.util\\.Calendar\\.getInstance\\(.*",
              "java\\.(lang\\.Thread|util\\.concurrent\\.TimeUnit)\\.sleep\\(.*",
              ".*\\.LockSupport\\.park(Nanos|Until)\\(.*",
              ".*\\.CompletableFuture\\.(orTimeout|completeOnTimeout|delayedExecutor)\\(.*"));

  static Stream<String> packages() {
    return Product.CLASSES.stream().map(JavaClass::getPackageName).distinct().sorted();
  }

  @ParameterizedTest
  @MethodSource("packages")
  void aPackageIsInOneModuleAndSaysWhichThreadRunsIt(String name) {
    assertThat(Product.descriptionsOf(name))
        .singleElement()
        .satisfies(file -> assertThat(file).content(UTF_8).contains("Thread:", "@NullMarked"));
  }

  @Test
  void packagesHaveNoCycle() {
    slices().matching("dev.odradek.(**)").should().beFreeOfCycles().check(Product.CLASSES);
  }

  @Test
  void onlyTheseClassesReadTheTimeOrSleepWithoutTheInjectedClock() {
    assertThat(
            Product.CLASSES.stream()
                .flatMap(each -> each.getAccessesFromSelf().stream())
                .filter(
                    access ->
                        READS_THE_TIME_OR_SLEEPS
                            .matcher(access.getTarget().getFullName())
                            .matches())
                .map(access -> access.getOriginOwner().getSimpleName()))
        .containsOnly(
            // This is the clock that is injected outside tests.
            "SystemClock",
            // A test's wait has to end in real time, also when the test has moved the brokers'
            // clock.
            "Poller",
            // The delay after a failed authentication slows real guessers, on a thread of their
            // own.
            "HttpAuthFilter",
            // The monitor cannot use a timer, because scheduling needs the heap that has run out.
            "FullHeapMonitor",
            // The training run is a client of its broker, in a process of its own.
            "CdsTrainingRun");
  }

  @Test
  void logDirectoriesAreReachedOnlyThroughTheDisk() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.odradek.platform")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(
            Files.class, FileChannel.class, RandomAccessFile.class, FileOutputStream.class)
        .check(Product.CLASSES);
  }

  @Test
  void theCoordinatorsStateMachinesAreToldTheTime() {
    noClasses()
        .that()
        .resideInAPackage("dev.odradek.coordinator.*..")
        .and()
        .resideOutsideOfPackage("dev.odradek.coordinator.runtime")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Clock.class, Disk.class)
        .check(Product.CLASSES);
  }

  @Test
  void kafkasOwnCodeIsNeverUsed() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.kafka..")
        .check(Product.CLASSES);
  }

  /**
   * A class logs under its own name, so moving it out of these packages would take it from under
   * its logger.
   */
  @Test
  void everyClassAboveTheProtocolIsBelowADocumentedLoggerName() {
    classes()
        .that()
        .resideOutsideOfPackages("dev.odradek.platform..", "dev.odradek.protocol..")
        .should()
        .resideInAnyPackage(Loggers.NAMES.stream().map(name -> name + "..").toArray(String[]::new))
        .check(Product.CLASSES);
  }
}
