<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.sdops</groupId>
    <artifactId>sdops-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>sdops</artifactId>
  <description>Fast, exact broadcasting ops, their gradients and graphs</description>

  <dependencies>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>${native.directory}</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.build.sourceDirectory}</root>
                <!-- The native build writes Operand.java there, from the op table. -->
                <root>${native.directory}/../generated</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- A fixed heap, all of it resident from the start, leaves only native memory to grow. -->
          <argLine>-Xms192m -Xmx192m -XX:+AlwaysPreTouch</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
