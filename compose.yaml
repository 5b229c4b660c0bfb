# The museum example, from Fuseki into OpenSearch. See docs/deploying.md.
name: index-orchestrator

services:
  orchestrator:
    build: .
    environment:
      SPARQL_URL: http://fuseki:3030/museum/sparql
      ELASTICSEARCH_URL: http://opensearch:9200
      ORCHESTRATOR_TOKEN: ${ORCHESTRATOR_TOKEN:?set it to a secret of your own, such as the output of openssl rand -hex 24}
    ports:
      - 127.0.0.1:${ORCHESTRATOR_PORT:-3000}:3000
    volumes:
      - state:/app/.orchestrator
    # Only the order: the service waits for them by itself.
    depends_on: [fuseki, opensearch]
    # Process 1 ignores a SIGTERM that comes before it has a handler.
    init: true
    restart: unless-stopped

  # Neither server asks for credentials, so neither has a published port.
  fuseki:
    build:
      context: .
      dockerfile: deploy/fuseki.Dockerfile
    restart: unless-stopped

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    volumes:
      - indices:/usr/share/opensearch/data
    restart: unless-stopped

volumes:
  state:
  indices:
