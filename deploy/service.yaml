# The start of the image's config.yaml. The Dockerfile appends `indexing` from config/config.yaml.
sparql:
  url: ${SPARQL_URL}

elasticsearch:
  url: ${ELASTICSEARCH_URL}

server:
  host: 0.0.0.0 # a published port does not reach the container's loopback
  port: ${PORT}
  token: ${ORCHESTRATOR_TOKEN}

# The first run waits for its servers, however late they start.
indexing.orchestrator.outage_timeout: 24h
