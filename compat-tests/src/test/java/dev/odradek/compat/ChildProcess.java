package dev.odradek.compat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A child process, such as a script from {@code bin/}, whose standard output and error go to one
 * file. Closing it kills the process.
 */
public final class ChildProcess implements AutoCloseable {
  public static final Path ROOT = Path.of(System.getProperty("odradek.root"));

  private final Process process;
  private final Path output;

  public ChildProcess(ProcessBuilder builder) {
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().putIfAbsent("XDG_CACHE_HOME", ROOT.resolve("target/cache").toString());
    builder.environment().putIfAbsent("KAFKA_OPTS", "-XX:TieredStopAtLevel=1");
    try {
      output = Files.createTempFile("script", ".out");
      process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Builds a command. {@code line} is split at spaces, and each of {@code more} is one argument.
   */
  public static ProcessBuilder command(Path dir, String line, Object... more) {
    List<String> words = new ArrayList<>(List.of(line.split(" ")));
    words.set(0, ROOT.resolve("bin").resolve(words.get(0)).toString());
    Stream.of(more).forEach(word -> words.add(word.toString()));
    return new ProcessBuilder(words).directory(dir.toFile());
  }

  public static ChildProcess java(String classPath, String... arguments) {
    var java =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            classPath);
    java.command().addAll(List.of(arguments));
    return new ChildProcess(java);
  }

  public Process process() {
    return process;
  }

  public String output() {
    try {
      return new String(Files.readAllBytes(output), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public ChildProcess type(String input) throws IOException {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    return this;
  }

  public int exitCode() {
    return process.onExit().orTimeout(5, MINUTES).join().exitValue();
  }

  /** Runs a command, asserts that it exits with 0, and returns its output. */
  public static String run(ProcessBuilder command) {
    try (var script = new ChildProcess(command)) {
      return script.succeed();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String succeed() {
    assertThat(exitCode()).as("the exit code after %s", output()).isZero();
    return output();
  }

  /** Waits for a broker's startup banner, and returns the address in it. */
  public String awaitAddress() {
    BrokerTestBase.eventually().until(() -> output().contains(" --topic ") || !process.isAlive());
    Matcher address = Pattern.compile("--bootstrap-server (\\S+)").matcher(output());
    assertThat(address.find()).as(output()).isTrue();
    return address.group(1);
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly();
    exitCode();
    Files.delete(output);
  }
}
