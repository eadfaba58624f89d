<?xml version="1.0" encoding="UTF-8"?>
<!-- Gives tests the class paths of Apache Kafka's programs, one for each profile. It is not a module. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.odradek</groupId>
  <artifactId>odradek-apache-programs</artifactId>
  <version>0</version>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>zookeeper-era</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.kafka</groupId>
          <artifactId>kafka_${scala}</artifactId>
          <version>${kafka}</version>
        </dependency>
        <dependency>
          <!-- The 3.4.9 that Kafka 0.10 names cannot connect on Java 17. -->
          <groupId>org.apache.zookeeper</groupId>
          <artifactId>zookeeper</artifactId>
          <version>3.5.9</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>broker</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.kafka</groupId>
          <artifactId>kafka_2.13</artifactId>
          <version>${kafka}</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>connect</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.kafka</groupId>
          <artifactId>connect-runtime</artifactId>
          <version>${kafka}</version>
        </dependency>
        <dependency>
          <groupId>org.apache.kafka</groupId>
          <artifactId>connect-${connectors}</artifactId>
          <version>${kafka}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
