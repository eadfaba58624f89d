package dev.odradek.integration.http;

import dev.odradek.integration.HttpApiClient;
import dev.odradek.integration.broker.OwnBrokerTestBase;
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
