package dev.odradek.server.lab.rule;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.protocol.ErrorCode;
import java.time.Duration;
import java.util.stream.Stream;

/** What a {@link FaultRule} does to a request. */
public sealed interface FaultEffect {
  /** The request is not handled, and gets this error. */
  record Fail(ErrorCode error) implements FaultEffect {
    public static Fail named(String error) {
      return new Fail(
          NameLookup.find(
              "error",
              error,
              Stream.of(ErrorCode.values()).filter(each -> each != NONE),
              ErrorCode::name));
    }

    @Override
    public String toString() {
      return "fail with " + error;
    }
  }

  /** The request is handled after a delay. */
  record Delay(long delayMs) implements FaultEffect {
    public static Delay of(Duration delay) {
      if (delay.isNegative() || delay.compareTo(Duration.ofDays(1)) > 0) {
        throw new IllegalArgumentException(
            "A delay lies between nothing and a day, and not at " + delay + ".");
      }
      return new Delay(delay.toMillis());
    }

    @Override
    public String toString() {
      return "delay by " + delayMs + " ms";
    }
  }

  /** The connection is closed, either before the request is handled or in place of its response. */
  record Disconnect(boolean isHandledFirst) implements FaultEffect {
    @Override
    public String toString() {
      return isHandledFirst ? "lose the reply" : "disconnect";
    }
  }
}
