package example;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.KafkaListener;

@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
class Shop {
  final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

  @KafkaListener(topics = "${topic}", groupId = "billing")
  void hear(String order) {
    heard.add(order);
  }
}
