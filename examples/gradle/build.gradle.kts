plugins {
    java
}

repositories {
    mavenLocal { content { includeGroup("dev.odradek") } }
    mavenCentral()
}

dependencies {
    testImplementation("dev.odradek:odradek-testkit:0.1.0-SNAPSHOT")
    testImplementation("org.apache.kafka:kafka-clients:4.4.0")
    testImplementation("org.junit.jupiter:junit-jupiter:5.14.5")
    testRuntimeOnly("org.junit.platform:junit-platform-launcher")
}

tasks.test {
    useJUnitPlatform()
}
