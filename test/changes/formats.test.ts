import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readChange } from '../../src/changes/formats/read.js';

const rows = (input) =>
  readChange(input).quads.map(({ isAdded, subject, predicate, object, graph }) =>
    [isAdded ? '+' : '-', subject.id, predicate.id, object.id, graph?.id].join(' ').trim(),
  );
const uri = (value) => ({ type: 'uri', value });
const XSD = 'http://www.w3.org/2001/XMLSchema#';

describe('RDF Patch', () => {
  const PATCH = [
    'H id <uuid:0686c69d> .',
    'TX .',
    'PA "ex" "http://ex.org/#" .',
    'PD "old" . # a comment',
    'A <x:s> <x:p> "a \\"b\\" # . \\u00e9\\n"@en-GB <x:g> .',
    'D <_:b1> <x:p> _:b2.',
    '',
    'A <x:s#it> <x:p> 1.5 . A <x:s> <x:p> "2020"^^<x:year>.',
    'A <x:s> <x:p> <<( <x:a> <x:b> "c" )>> .',
    'TC .',
    'TX .',
    'A <x:never> <x:p> true .',
    'TA .',
  ];

  it.each(['\n', '\r\n'])('gives the rows of committed transactions, with the line end %j', (end) => {
    expect(rows(PATCH.join(end))).toEqual([
      '+ x:s x:p "a "b" # . é\n"@en-gb x:g',
      '- _:b1 x:p _:b2',
      `+ x:s#it x:p "1.5"^^${XSD}decimal`,
      '+ x:s x:p "2020"^^x:year',
      expect.stringMatching(/^\+ x:s x:p _:/),
    ]);
  });

  it('may start with a byte order mark, as may JSON', () => {
    expect(rows(Buffer.from('\ufeffA <x:s> <x:p> <x:o> .'))).toHaveLength(1);
    expect(readChange(Buffer.from('\ufeff{"uris": ["x:a"]}')).uris).toEqual(['x:a']);
  });

  it('reads a literal of many megabytes', () => {
    expect(readChange(`A <x:s> <x:p> "${'a\\n'.repeat(3e6)}" .`).quads[0].object.value).toHaveLength(6e6);
  });

  it('gives a change or a position, whatever is cut out of it', () => {
    const text = PATCH.join('\n');
    fc.assert(
      fc.property(
        fc.nat(text.length),
        fc.nat(30),
        fc.string({ unit: fc.constantFrom(...'<>"\\.#_: \n(@^') }),
        (at, length, put) => {
          try {
            readChange(text.slice(0, at) + put + text.slice(at + length));
          } catch (error) {
            expect(error).toMatchObject({ code: 'change_invalid', message: expect.stringMatching(/^At line \d+/) });
          }
        },
      ),
      { seed: 1, numRuns: 3000 },
    );
  });
});

it('reads mu deltas, deletes first', () => {
  const triple = (object) => ({ subject: uri('x:s'), predicate: uri('x:p'), object, graph: uri('x:g') });
  const inserts = [
    triple({ type: 'literal', value: 'a', 'xml:lang': 'nl' }),
    triple({ type: 'typed-literal', value: '1', datatype: 'x:t' }),
  ];
  expect(rows([{ inserts, deletes: [triple({ type: 'bnode', value: 'b' })], origin: 'x' }])).toEqual([
    '- x:s x:p _:b x:g',
    '+ x:s x:p "a"@nl x:g',
    '+ x:s x:p "1"^^x:t x:g',
  ]);
});

it.each([
  ['A <x:s> <x:p> <x:o> .\nA <x:s> "p" <x:o> .', 'line 2, column 9: expected the predicate'],
  ['A <x:s> <x:p> <x:o>\nA <x:s> <x:p> <x:o> .', 'line 2, column 1: expected the graph, or a dot'],
  ['A <s> <x:p> <x:o> .', 'line 1, column 3: expected the subject'],
  ['A ex:s <x:p> <x:o> .', 'line 1, column 3: expected the subject'],
  ['A <x:s> <x:p> "open .', 'line 1, column 15: this is not a term'],
  ['A <x:s> <x:p> "\\q" .', 'line 1, column 15: this has an escape'],
  ['H id <x:1>\nA <x:s> <x:p> <x:o> .', 'line 1, column 1: this row does not end in a dot'],
  ['\nTX .\nA <x:s> <x:p> <x:o> .', 'line 2, column 1: this transaction never ends'],
  ['<x:s> <x:p> <x:o> .', 'line 1, column 1: a row cannot start with <x:s>'],
  [' ', 'line 1: the text is empty'],
  ['{"uris": ["x:a",\n]}', 'line 2, column 1: this is not valid JSON'],
  [{ uris: ['x:a', 'no iri'] }, 'uris[1]: "no iri" is not a legal IRI'],
  [{ uris: 'x:a' }, 'uris: expected a list'],
  [{ uri: ['x:a'] }, 'uri: this key is unknown'],
  [{}, 'the top: expected'],
  [['x:a'], '[0]: expected an object with `inserts`'],
  [
    [{ inserts: [{ subject: uri('x:s'), predicate: { type: 'literal', value: 'p' } }] }],
    '[0].inserts[0].predicate: expected a term',
  ],
])('refuses %j', (input, message) => {
  expect(() => readChange(input)).toThrow(`At ${message}`);
});
