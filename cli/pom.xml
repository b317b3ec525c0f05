<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.klaimflow</groupId>
    <artifactId>klaimflow-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>klaimflow-cli</artifactId>
  <description>The klaim command.</description>

  <dependencies>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-simulation</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-toml</artifactId>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-files</artifactId>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-kafka</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-console</artifactId>
    </dependency>
    <!-- Last, so that the class loader gets to Storm's many jars only when it needs them. -->
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-storm</artifactId>
    </dependency>
  </dependencies>

  <!-- target/klaim.jar and target/lib are the whole tool, for `java -jar`. The launcher runs a copy of them. -->
  <build>
    <finalName>klaim</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>io.klaimflow.cli.Main</mainClass>
              <addClasspath>true</addClasspath>
              <classpathPrefix>lib/</classpathPrefix>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
            <!-- SQLite's driver loads a native library, of which Java 24 and later warn. -->
            <manifestEntries>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
              <includeScope>runtime</includeScope>
              <silent>true</silent>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
