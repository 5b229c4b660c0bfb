# Run with `npx index-orchestrator test`. docs/cases.md describes the format.
data: [../data/materials.ttl]
turtle: |
  PREFIX dcterms: <http://purl.org/dc/terms/>
  PREFIX foaf: <http://xmlns.com/foaf/0.1/>
  PREFIX material: <https://museum.example/material/>
  PREFIX museum: <https://museum.example/terms/>
  PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
  BASE <https://museum.example/>

  <maker/tide-works> a foaf:Organization ; foaf:name "The Tide Works" .

  <object/sextant> a museum:Object ;
    dcterms:identifier "007" ;
    dcterms:title "Sextant"@en, "Sextant"@fr ;
    dcterms:created "1790"^^xsd:gYear ;
    dcterms:creator <maker/tide-works> ;
    dcterms:medium material:brass ;
    museum:insuredValue 12000 .

  <object/bell> a museum:Object ; dcterms:creator <maker/tide-works> ; museum:draft true .

cases:
  - name: An object is found by the kinds of its material, and hides its insured value
    uri: https://museum.example/object/sextant
    expect:
      equals: { identifier: 007, created: 1790, creator.name: [The Tide Works] }
      contains: { facets.materials.en: metal }
      absent: [insuredValue]
      warnings: []

  - name: A draft is not indexed
    uri: https://museum.example/object/bell
    expect:
      selected: false

  - name: A maker's count of works leaves drafts out
    uri: https://museum.example/maker/tide-works
    expect:
      document: tide-works.json
