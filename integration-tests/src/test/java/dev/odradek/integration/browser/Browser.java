package dev.odradek.integration.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Drives the console in headless Chromium, which has to be on the PATH. */
final class Browser implements AutoCloseable {
  private final ChromeDriver driver;
  private final URI url;

  Browser(URI url) {
    this.url = url;
    var options = new ChromeOptions().setBinary(onPath("chromium"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // Chromium does not start as root without this flag.
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            options);
    resize(1280, 800, false);
  }

  static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(dir -> new File(dir, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(
            () ->
                new AssertionError(
                    "The browser profile needs "
                        + program
                        + " on the PATH. Debian has chromium, chromium-driver and prometheus."));
  }

  void resize(int width, int height, boolean isDark) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of(
            "features",
            List.of(Map.of("name", "prefers-color-scheme", "value", isDark ? "dark" : "light"))));
  }

  Browser open(String view) {
    driver.get(url + "#" + view);
    return this;
  }

  /** Retries a step until it works, because a page may redraw itself at any time. */
  private <T> T withRetries(Callable<T> step) {
    return BrokerTestBase.eventually()
        .atMost(Duration.ofSeconds(20))
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .until(step, Objects::nonNull);
  }

  private WebElement visible(By selector) {
    return withRetries(
        () ->
            driver.findElements(selector).stream()
                .filter(WebElement::isDisplayed)
                .findFirst()
                .orElse(null));
  }

  Browser click(String label) {
    visible(By.xpath("//*[self::a or self::button][normalize-space()='" + label + "']")).click();
    return this;
  }

  Browser type(String selector, CharSequence... keys) {
    visible(By.cssSelector(selector)).sendKeys(keys);
    return this;
  }

  /** Sends keys to the element that has the focus. */
  Browser press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
    return this;
  }

  String text() {
    return (String) run("return document.querySelector('main').innerText.replace(/\\s+/g, ' ')");
  }

  Browser awaitText(String... parts) {
    BrokerTestBase.eventually()
        .atMost(Duration.ofSeconds(20))
        .pollInterval(Duration.ofMillis(50))
        .untilAsserted(() -> assertThat(text()).contains(parts));
    return this;
  }

  Object run(String script) {
    return driver.executeScript(script);
  }

  /** Returns uncaught exceptions and violations of the content security policy. */
  List<String> consoleErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("the server responded with a status"))
        .toList();
  }

  void screenshot(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    Files.write(file, driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
