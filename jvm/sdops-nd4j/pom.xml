<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.sdops</groupId>
    <artifactId>sdops-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>sdops-nd4j</artifactId>
  <description>An ND4J executioner that runs the broadcastable ops on sdops</description>

  <dependencies>
    <dependency>
      <groupId>org.sdops</groupId>
      <artifactId>sdops</artifactId>
      <version>${project.version}</version>
      <!-- Its classes and native code go into this jar, so that one jar is all a program adds. -->
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${nd4j.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${nd4j.version}</version>
      <classifier>linux-x86_64</classifier>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>sdops</includeArtifactIds>
              <includes>org/**</includes>
              <overWriteReleases>true</overWriteReleases>
              <outputDirectory>${project.build.outputDirectory}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <opexec>org.sdops.nd4j.SdopsExecutioner</opexec>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
