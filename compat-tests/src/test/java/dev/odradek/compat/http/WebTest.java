package dev.odradek.compat.http;

import dev.odradek.compat.Web;
import dev.odradek.compat.broker.OwnBrokerTest;
import java.net.URI;

/** A test with a broker of its own that serves HTTP. */
abstract class WebTest extends OwnBrokerTest {
  private Web web;

  WebTest() {
    settings.put("http.listener", "localhost:0");
  }

  URI link() {
    return broker().link().orElseThrow();
  }

  Web web() {
    web = web == null ? new Web(link()) : web;
    return web;
  }
}
