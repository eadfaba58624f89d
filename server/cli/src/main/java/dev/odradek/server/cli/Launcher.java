package dev.odradek.server.cli;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.platform.StartupException;
import dev.odradek.server.broker.LocalSecurity;
import dev.odradek.server.broker.ServerProcess;
import dev.odradek.server.lab.control.TestControlServer;
import dev.odradek.server.logging.ConsoleLog;
import dev.odradek.server.seed.StartupData;
import java.security.Security;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the entry points share: running the server until the JVM is told to stop, and turning a
 * failure to start into one message and an exit status.
 */
final class Launcher {
  private static final int EXIT_CANNOT_START = 1;
  private static final int EXIT_BAD_USAGE = 2;

  private Launcher() {}

  /** What a command line asks to be started. */
  record Options(
      Map<String, String> config,
      int brokerCount,
      LocalSecurity security,
      boolean hasTestControls,
      StartupData data) {
    Options(Map<String, String> config) {
      this(config, StartupData.NONE);
    }

    Options(Map<String, String> config, StartupData data) {
      this(config, 1, LocalSecurity.NONE, false, data);
    }
  }

  /**
   * Parses a command line. It returns null if there is nothing to start, as after {@code --help}.
   */
  interface Parser {
    @Nullable Options parse(Arguments arguments);
  }

  static void run(Parser parser, String[] args, String usage) {
    runOrExit(
        usage,
        () -> {
          Options options = parser.parse(new Arguments(args));
          if (options != null) {
            serve(options, serverProcess -> {});
          }
        });
  }

  @SuppressWarnings("SystemExitOutsideMain") // This is the body of every main method.
  static void runOrExit(String usage, Runnable main) {
    ConsoleLog.install();
    try {
      main.run();
    } catch (UsageException e) {
      System.err.println(e.getMessage() + "\n" + usage);
      System.exit(EXIT_BAD_USAGE);
    } catch (StartupException e) {
      System.err.println(e.getMessage());
      System.exit(EXIT_CANNOT_START);
    }
  }

  /**
   * Starts the server and blocks. It never returns normally: the shutdown hook stops the server.
   *
   * @throws StartupException if the server cannot start, or fails later
   */
  static void serve(Options options, Consumer<ServerProcess> whenServing) {
    // Cache DNS results only briefly. A container's name resolves only while it runs, and it may
    // come back at another address.
    Security.setProperty("networkaddress.cache.negative.ttl", "1");
    Security.setProperty("networkaddress.cache.ttl", "3");
    FullHeapMonitor.start();
    Map<String, String> config =
        options.security().applyTo(options.config(), options.brokerCount());
    ServerProcess serverProcess =
        options.hasTestControls()
            ? TestControlServer.open(config, options.brokerCount(), options.data())
            : ServerProcess.start(config, options.brokerCount(), options.data());
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  serverProcess.close();
                  System.out.println("Odradek has stopped.");
                },
                "odradek-stop"));
    System.out.println(
        new StartupBanner(
                serverProcess,
                options.security().isEnabled()
                    ? options.security().writeClientConfig(config)
                    : null)
            .text());
    whenServing.accept(serverProcess);
    throw new StartupException(serverProcess.whenFailed().join());
  }

  static String version() {
    return requireNonNullElse(
        Launcher.class.getPackage().getImplementationVersion(), "(unpackaged)");
  }
}
