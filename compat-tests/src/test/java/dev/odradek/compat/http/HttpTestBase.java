package dev.odradek.compat.http;

import dev.odradek.compat.HttpApiClient;
import dev.odradek.compat.broker.OwnBrokerTestBase;
import java.net.URI;

/** A test with a broker of its own that serves HTTP. */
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
