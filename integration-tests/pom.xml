<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.odradek</groupId>
    <artifactId>odradek</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>odradek-integration-tests</artifactId>
  <description>Tests that start their own Odradek brokers, in this JVM, as processes or in containers</description>

  <properties>
    <!-- The module has only tests, so there is nothing to install. -->
    <maven.install.skip>true</maven.install.skip>
    <!-- These tests spend much of their time waiting. -->
    <forkCount>2</forkCount>
    <skipTests>${shared.broker.only}</skipTests>
    <!-- Each of these is emptied by a profile. -->
    <without.old.tools>**/OldToolsTest.java</without.old.tools>
    <without.scripts>**/ScriptedClusterTest.java,**/SecuredProcessTest.java,**/QuorumTest.java,**/ResourceExhaustionTest.java,**/ManyGroupsTest.java,**/SmallDiskTest.java,**/InstallationTest.java,**/LauncherTest.java,**/ToolScriptsTest.java,**/ZooKeeperSetUpTest.java</without.scripts>
    <without.container>**/container/*Test.java</without.container>
    <without.browser>**/browser/*Test.java</without.browser>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.odradek</groupId>
      <artifactId>odradek-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.odradek</groupId>
      <artifactId>odradek-server</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- Only so that it is built first: the tests run the archive, and the tools through bin/. -->
      <groupId>dev.odradek</groupId>
      <artifactId>odradek-dist</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.odradek</groupId>
      <artifactId>odradek-platform</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.odradek</groupId>
      <artifactId>odradek-compat-tests</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.odradek</groupId>
      <artifactId>odradek-metadata</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- kafka-clients needs it for OAuth, but does not bring it. -->
      <groupId>org.bitbucket.b_c</groupId>
      <artifactId>jose4j</artifactId>
      <version>0.9.6</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-kafka</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.strimzi</groupId>
      <artifactId>strimzi-test-container</artifactId>
      <version>0.115.0</version>
      <scope>test</scope>
      <exclusions>
        <!-- It names an older version than Testcontainers needs. -->
        <exclusion>
          <groupId>com.github.docker-java</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.logging.log4j</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.54.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.networknt</groupId>
      <artifactId>json-schema-validator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>default-jar</id>
            <phase>none</phase>
          </execution>
          <execution>
            <!-- The assurance module uses the helpers. -->
            <id>test-jar</id>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Maven resolves it even when maven.test.skip leaves it empty. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>old-libraries</id>
            <phase>process-test-classes</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/old-libraries</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>io.netty</groupId>
                  <artifactId>netty-all</artifactId>
                  <version>4.1.68.Final</version>
                </artifactItem>
                <artifactItem>
                  <groupId>com.fasterxml.jackson.core</groupId>
                  <artifactId>jackson-core</artifactId>
                  <version>2.6.7</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.slf4j</groupId>
                  <artifactId>slf4j-api</artifactId>
                  <version>1.7.36</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.slf4j</groupId>
                  <artifactId>slf4j-simple</artifactId>
                  <version>1.7.36</version>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>${without.old.tools}</exclude>
            <exclude>${without.scripts}</exclude>
            <exclude>${without.container}</exclude>
            <exclude>${without.browser}</exclude>
          </excludes>
          <systemPropertyVariables>
            <java.util.logging.config.file>../compat-tests/src/test/resources/logging.properties</java.util.logging.config.file>
            <testkit.jar>../testkit/target/odradek-testkit-${project.version}.jar</testkit.jar>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Kafka 2.8's and 0.10's own tools, which the tests have Maven fetch. -->
      <id>old-tools</id>
      <properties>
        <without.old.tools>none</without.old.tools>
      </properties>
    </profile>
    <profile>
      <!-- The tests of bin/ that start a JVM for each of many commands. -->
      <id>scripts</id>
      <properties>
        <without.scripts>none</without.scripts>
      </properties>
    </profile>
    <profile>
      <!-- The image, under Testcontainers and Compose. It needs a Docker engine. -->
      <id>container</id>
      <properties>
        <without.container>none</without.container>
        <!-- The containers publish fixed ports. -->
        <forkCount>1</forkCount>
      </properties>
    </profile>
    <profile>
      <!-- The console and the metrics. It needs chromium, chromedriver and promtool on the PATH. -->
      <id>browser</id>
      <properties>
        <without.browser>none</without.browser>
        <!-- A browser and three busy brokers need both cores. -->
        <forkCount>1</forkCount>
      </properties>
    </profile>
  </profiles>
</project>
