<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.sdops</groupId>
    <artifactId>sdops-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>sdops-spark</artifactId>
  <description>Fits a graph's variables over a Spark dataset</description>

  <dependencies>
    <dependency>
      <groupId>org.sdops</groupId>
      <artifactId>sdops</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.12</artifactId>
      <version>3.5.10</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- Spark brings Log4j's annotation processor. -->
          <proc>none</proc>
        </configuration>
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
          <!-- What spark-submit would pass. -->
          <argLine>
            --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.invoke=ALL-UNNAMED
            --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED
            --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
            --add-opens=java.base/sun.security.action=ALL-UNNAMED
          </argLine>
          <environmentVariables>
            <SPARK_HOME>${project.build.directory}/spark-home</SPARK_HOME>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_SCALA_VERSION>2.12</SPARK_SCALA_VERSION>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
