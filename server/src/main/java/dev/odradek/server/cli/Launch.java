package dev.odradek.server.cli;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.platform.StartupException;
import dev.odradek.server.LocalSecurity;
import dev.odradek.server.Station;
import dev.odradek.server.control.Cockpit;
import dev.odradek.server.logging.ConsoleLog;
import java.security.Security;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a station until the JVM is told to end, and turns a failure to start into one message. */
final class Launch {
  private static final int CANNOT_START = 1;
  private static final int BAD_USAGE = 2;

  private Launch() {}

  /** The brokers that a command line asks for. */
  record Order(
      Map<String, String> settings, int brokers, LocalSecurity security, boolean hasTestControls) {
    Order(Map<String, String> settings) {
      this(settings, 1, LocalSecurity.NONE, false);
    }
  }

  /** Gives null if the command line has been answered already. */
  interface Command {
    @Nullable Order read(Arguments arguments);
  }

  static void run(Command command, String[] words, String usage) {
    guard(
        usage,
        () -> {
          Order order = command.read(new Arguments(words));
          if (order != null) {
            serve(order, station -> {});
          }
        });
  }

  @SuppressWarnings("SystemExitOutsideMain") // This is the body of every main.
  static void guard(String usage, Runnable main) {
    ConsoleLog.install();
    try {
      main.run();
    } catch (UsageException e) {
      System.err.println(e.getMessage() + "\n" + usage);
      System.exit(BAD_USAGE);
    } catch (StartupException e) {
      System.err.println(e.getMessage());
      System.exit(CANNOT_START);
    }
  }

  /** It never returns, but throws {@link StartupException} if the station cannot go on. */
  static void serve(Order order, Consumer<Station> whenServing) {
    // A container's name resolves only while it runs, and it may come back at another address.
    Security.setProperty("networkaddress.cache.negative.ttl", "1");
    Security.setProperty("networkaddress.cache.ttl", "3");
    HeapWatch.start();
    Map<String, String> settings = order.security().applyTo(order.settings(), order.brokers());
    Station station =
        order.hasTestControls()
            ? Cockpit.open(settings, order.brokers())
            : Station.start(settings, order.brokers());
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  station.close();
                  System.out.println("Odradek has stopped.");
                },
                "odradek-stop"));
    System.out.println(
        new Greeting(
                station,
                order.security().isAsked() ? order.security().writeClientSettings(settings) : null)
            .text());
    whenServing.accept(station);
    throw new StartupException(station.whenFailed().join());
  }

  static String version() {
    return requireNonNullElse(Launch.class.getPackage().getImplementationVersion(), "(unpackaged)");
  }
}
