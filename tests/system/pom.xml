<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.klaimflow</groupId>
    <artifactId>klaimflow-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>klaimflow-system-tests</artifactId>
  <description>Tests of the whole product.</description>

  <properties>
    <skipped.browser>browser</skipped.browser>
    <skipped.pooler>pooler</skipped.pooler>
    <skipped.slow>slow</skipped.slow>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- Not in the testkit, which the benchmark runs with and the launcher builds. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Hundreds of short runs never repay the optimising compiler, but outgrow the code cache that goes with the quick one. -->
          <argLine>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC</argLine>
          <!-- The jar's manifest would put a second copy of each library on the class path, which Storm refuses. -->
          <classpathDependencyExcludes>io.klaimflow:klaimflow-cli</classpathDependencyExcludes>
          <additionalClasspathElements>${project.basedir}/../../cli/target/classes</additionalClasspathElements>
          <excludedGroups>${skipped.browser},${skipped.pooler},${skipped.slow}</excludedGroups>
          <systemPropertyVariables>
            <java.util.logging.config.file>${project.build.testOutputDirectory}/logging.properties</java.util.logging.config.file>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Also tests the console in headless Chromium, which needs chromedriver on the PATH. -->
    <profile>
      <id>browser</id>
      <properties>
        <skipped.browser>nothing</skipped.browser>
      </properties>
    </profile>
    <!-- Also tests through a connection pooler, which needs pgbouncer on the PATH. -->
    <profile>
      <id>pooler</id>
      <properties>
        <skipped.pooler>nothing</skipped.pooler>
      </properties>
    </profile>
    <!-- Also runs the tests that take minutes: long series of kills, random programs, and every program on Storm. -->
    <profile>
      <id>slow</id>
      <properties>
        <skipped.slow>nothing</skipped.slow>
      </properties>
    </profile>
  </profiles>
</project>
