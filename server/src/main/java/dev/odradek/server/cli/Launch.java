package dev.odradek.server.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.StartupException;
import dev.odradek.server.Broker;
import dev.odradek.server.LocalCluster;
import dev.odradek.server.LocalSecurity;
import dev.odradek.server.logging.ConsoleLog;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs a broker until the JVM is told to end, and turns a failure to start into one message. */
final class Launch {
  private static final int CANNOT_START = 1;
  private static final int BAD_USAGE = 2;

  private Launch() {}

  /** The brokers that a command line asks for. */
  record Order(Map<String, String> settings, int brokers, LocalSecurity security) {}

  /** Gives null if the command line has been answered already. */
  interface Command {
    @Nullable Order read(Arguments arguments);
  }

  @SuppressWarnings("SystemExitOutsideMain") // This is the body of both mains.
  static void run(Command command, String[] words, String usage) {
    ConsoleLog.install();
    try {
      Order order = command.read(new Arguments(words));
      if (order != null) {
        throw new StartupException(serve(order).join());
      }
    } catch (UsageException e) {
      System.err.println(e.getMessage() + "\n" + usage);
      System.exit(BAD_USAGE);
    } catch (StartupException e) {
      System.err.println(e.getMessage());
      System.exit(CANNOT_START);
    }
  }

  /** Its result is the reason, should the first broker be unable to go on. */
  private static CompletableFuture<String> serve(Order order) {
    Map<String, String> settings = order.security().applyTo(order.settings(), order.brokers());
    LocalCluster cluster =
        order.brokers() > 1 ? LocalCluster.start(settings, order.brokers()) : null;
    List<Broker> brokers = cluster == null ? List.of(Broker.start(settings)) : cluster.brokers();
    Broker broker = brokers.get(0);
    Runnable stop = cluster == null ? broker::close : cluster::close;
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  stop.run();
                  System.out.println("Odradek has stopped.");
                },
                "odradek-stop"));
    String login =
        order.security().isAsked()
            ? " --command-config "
                + shellWord(order.security().writeClientSettings(settings).toString())
            : "";
    Endpoint first = broker.endpoints().get(0);
    String address = first.isWildcard() ? "localhost:" + first.port() : first.address();
    String script = System.getProperty("odradek.bin", "bin") + "/kafka-console-producer.sh";
    System.out.println(
        String.join(
            "\n",
            "Odradek "
                + version()
                + " is listening on "
                + brokers.stream()
                    .flatMap(each -> each.endpoints().stream())
                    .map(Launch::describe)
                    .collect(joining(", ")),
            "Data: "
                + brokers.stream()
                    .flatMap(each -> each.dataFolders().stream())
                    .map(Path::toString)
                    .collect(joining(", ")),
            "Try:  "
                + shellWord(script)
                + " --bootstrap-server "
                + shellWord(address)
                + login
                + " --topic greetings"));
    return broker.whenOusted();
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
