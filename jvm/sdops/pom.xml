<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.sdops</groupId>
    <artifactId>sdops-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>sdops</artifactId>
  <description>Fast array ops, gradients and ONNX models for the JVM</description>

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
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <!-- The native build writes Operand.java there, from the op table. -->
              <sources>${native.directory}/../generated</sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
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

  <profiles>
    <!-- A release packs the resources of a CUDA build into a jar of their own. -->
    <profile>
      <id>cuda</id>
      <activation>
        <property>
          <name>cuda.directory</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <executions>
              <execution>
                <id>cuda</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>linux-x86_64-cuda</classifier>
                  <classesDirectory>${cuda.directory}</classesDirectory>
                  <archive>
                    <manifestEntries>
                      <Automatic-Module-Name>sdops.cuda</Automatic-Module-Name>
                    </manifestEntries>
                  </archive>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
