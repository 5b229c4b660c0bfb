# Apache Jena publishes a jar, but no image.
FROM eclipse-temurin:21-jre
WORKDIR /app
ADD --chmod=644 --checksum=sha256:d28c1eaf703122ee628895a460c20fa4aa60a892f435d403ea8c036f241da1f8 \
  https://repo1.maven.org/maven2/org/apache/jena/jena-fuseki-server/5.6.0/jena-fuseki-server-5.6.0.jar fuseki.jar
COPY config/data config/data
COPY deploy/fuseki.ttl deploy/
USER 65534:65534
EXPOSE 3030
# The jar's own main class would add the administration routes, and need a folder to write to.
ENTRYPOINT ["java", "-Xmx512m", "-cp", "fuseki.jar", "org.apache.jena.fuseki.main.cmds.FusekiMainCmd"]
CMD ["--config=deploy/fuseki.ttl"]
