# A small museum: its objects and the workshops that made them, in an index each.
sparql:
  files: [config/data/*.ttl] # or the address of your store: url: http://localhost:3030/ds/sparql

# Without this section, documents go to the embedded index in .orchestrator/.
# elasticsearch:
#   url: ${ELASTICSEARCH_URL:http://localhost:9200}

resources: [..] # every path in this file starts from the folder above it

server:
  port: ${PORT:3000}

indexing:
  orchestrator:
    list:
      # With queries of its own. The select keeps drafts out.
      - name: object
        index: museum.objects
        shacl: shapes/museum.ttl
        select: templates/object/select.sparql.njk
        construct: templates/object/construct.sparql.njk
        languages: [en, fr, nl]
        fields:
          title: { sort: true, suggest: true }
          created: { facet: true }
          creator: { label: foaf:name }
          medium: { label: skos:prefLabel, ancestors: skos:broader }
        facets:
          - body: templates/object/materials.sparql.njk
          - body: templates/object/exhibition.sparql.njk
          - name: kind
            body: templates/kind.njk

      # With the select and the CONSTRUCT that follow from its shape.
      - name: maker
        index: museum.makers
        shacl: shapes/museum.ttl
        shape: https://museum.example/shapes/Maker
        languages: [en, fr, nl]
        facets:
          - body: templates/maker/work.sparql.thymeleaf
