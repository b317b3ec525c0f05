<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
    <format>zip</format>
  </formats>

  <!-- klaim.jar's manifest names lib/, and `klaim submit` looks for the topology jar beside it. -->
  <files>
    <file>
      <source>../cli/target/klaim.jar</source>
    </file>
    <file>
      <source>../topology/target/klaim-topology.jar</source>
    </file>
    <file>
      <source>src/main/bin/klaim</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
      <lineEnding>unix</lineEnding>
    </file>
    <file>
      <source>src/main/bin/klaim.cmd</source>
      <outputDirectory>bin</outputDirectory>
      <lineEnding>dos</lineEnding>
    </file>
    <file>
      <source>src/main/launch.sh</source>
      <outputDirectory>lib</outputDirectory>
      <lineEnding>unix</lineEnding>
    </file>
    <file>
      <source>target/klaim.bash</source>
      <outputDirectory>completion</outputDirectory>
      <lineEnding>unix</lineEnding>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>../cli/target/lib</directory>
      <outputDirectory>lib</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>docs/**</include>
        <include>editors/**</include>
        <include>examples/**</include>
      </includes>
      <excludes>
        <exclude>**/*.db*</exclude>
        <!-- They need a checkout. -->
        <exclude>examples/*/run</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>
