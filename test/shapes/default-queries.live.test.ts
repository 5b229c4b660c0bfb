import { expect, it } from 'vitest';
import { stores } from '../servers/index.js';
import { replaceData } from '../servers/load.js';
import { describeWith } from '../servers/suites.js';
import { EX, project, thing } from '../support/project.js';
import { toNTriples } from '../support/shaping.js';

const TEXT = 'sh:datatype xsd:string ; sh:maxCount 1';
const SHAPES = `${thing(
  `sh:path :name ; ${TEXT}`,
  'sh:path :flag ; sh:datatype xsd:boolean ; sh:maxCount 1',
  'sh:path :size ; sh:datatype xsd:decimal ; sh:maxCount 1',
  'sh:path :part ; sh:node :Part',
  'sh:path [ sh:inversePath :member ] ; sh:node :Part',
  `sh:path ( :part :name ) ; ${TEXT}`,
  'sh:path [ sh:oneOrMorePath :broader ] ; sh:nodeKind sh:IRI',
  'sh:path ( :steps [ sh:zeroOrMorePath rdf:rest ] rdf:first ) ; sh:node :Part',
  'sh:path :any',
)} :Part sh:property [ sh:path :name ; ${TEXT} ], [ sh:path :part ; sh:node :Part ] .`;
const DATA = `:a a :Thing ; :name "é" ; :flag false ; :size 1.25 ; :broader :x ; :any ( "z" "y" ) ; :steps ( [ :name "2" ] [ :name "1" ] ) ;
    :part [ :name "P" ; :secret 1 ; :part :deep ] .
  :deep :name "D" ; :part :deeper . :deeper :name "too deep" . :x :broader :y . :g :member :a ; :name "G" .
  :b a :Sub . :Sub rdfs:subClassOf :Thing .`;

for (const name of stores) {
  describeWith([name], `generated queries on ${name}`, (urls) => {
    it.each([true, false])('fetch all that the shapes show, with batch: %s', async (batch) => {
      await replaceData(name, urls[name], toNTriples(DATA));
      const { orchestrator, fields, found } = await project({
        shapes: SHAPES,
        config: { sparql: { url: urls[name] } },
        entity: { batch },
      });
      expect(await orchestrator.indexAll()).toMatchObject({ status: 'succeeded', warnings: [] });
      expect(await found()).toEqual(['a', 'b']);
      expect(await fields('b')).toEqual({});
      expect(await fields('a')).toEqual({
        name: 'é',
        flag: false,
        size: 1.25,
        part: [{ name: 'P', part: [{ '@id': `${EX}deep`, name: 'D', part: [{ '@id': `${EX}deeper` }] }] }],
        member: [{ '@id': `${EX}g`, name: 'G' }],
        part_name: 'P',
        all_broader: [`${EX}x`, `${EX}y`],
        steps: [{ name: '2' }, { name: '1' }],
        any: [{ '@value': 'z' }, { '@value': 'y' }],
      });
    });
  });
}
