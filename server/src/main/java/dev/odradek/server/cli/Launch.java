package dev.odradek.server.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.StartupException;
import dev.odradek.server.Broker;
import dev.odradek.server.logging.ConsoleLog;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a broker until the JVM is told to end, and turns a failure to start into one message. */
final class Launch {
  private static final int CANNOT_START = 1;
  private static final int BAD_USAGE = 2;

  private Launch() {}

  /** What a command line asks for: a broker's settings, or null if it has been answered already. */
  interface Command {
    @Nullable Map<String, String> read(Arguments arguments);
  }

  @SuppressWarnings("SystemExitOutsideMain") // This is the body of both mains.
  static void run(Command command, String[] words, String usage) throws InterruptedException {
    ConsoleLog.install();
    try {
      Map<String, String> settings = command.read(new Arguments(words));
      if (settings != null) {
        serve(settings);
      }
    } catch (UsageException e) {
      System.err.println(e.getMessage() + "\n" + usage);
      System.exit(BAD_USAGE);
    } catch (StartupException e) {
      System.err.println(e.getMessage());
      System.exit(CANNOT_START);
    }
  }

  private static void serve(Map<String, String> settings) throws InterruptedException {
    Broker broker = Broker.start(settings);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  broker.close();
                  System.out.println("Odradek has stopped.");
                },
                "odradek-stop"));
    Endpoint first = broker.endpoints().get(0);
    String address = first.isWildcard() ? "localhost:" + first.port() : first.address();
    String script = System.getProperty("odradek.bin", "bin") + "/kafka-console-producer.sh";
    System.out.println(
        String.join(
            "\n",
            "Odradek "
                + version()
                + " is listening on "
                + broker.endpoints().stream().map(Launch::describe).collect(joining(", ")),
            "Data: " + broker.dataFolders().stream().map(Path::toString).collect(joining(", ")),
            "Try:  "
                + shellWord(script)
                + " --bootstrap-server "
                + shellWord(address)
                + " --topic greetings"));
    Thread.currentThread().join();
  }

  private static String describe(Endpoint endpoint) {
    return endpoint.isWildcard()
        ? "port " + endpoint.port() + " of every interface"
        : endpoint.address();
  }

  private static String shellWord(String text) {
    return text.matches("[\\w./:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  static String version() {
    return requireNonNullElse(Launch.class.getPackage().getImplementationVersion(), "(unpackaged)");
  }
}
