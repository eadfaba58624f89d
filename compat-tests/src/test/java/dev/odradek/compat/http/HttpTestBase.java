package dev.odradek.compat.http;

import dev.odradek.compat.HttpApiClient;
import dev.odradek.compat.broker.OwnBrokerTestBase;
import java.net.URI;

/** The base of tests with a broker of their own that has an HTTP listener. */
abstract class HttpTestBase extends OwnBrokerTestBase {
  private HttpApiClient web;

  HttpTestBase() {
    config.put("http.listener", "localhost:0");
  }

  URI url() {
    return broker().consoleUri().orElseThrow();
  }

  HttpApiClient web() {
    web = web == null ? new HttpApiClient(url()) : web;
    return web;
  }
}
