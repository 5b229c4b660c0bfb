import fc from 'fast-check';
import { EX } from './support.js';

/** Makes choices from a list of numbers. Past its end it picks the first and simplest, so that every query ends. */
export class Dice {
  private next = 0;
  constructor(private readonly numbers: number[]) {}

  below(count: number): number {
    return (this.numbers[this.next++] ?? 0) % count;
  }

  chance(percent: number): boolean {
    return this.below(100) >= 100 - percent;
  }

  pick<T>(...items: T[]): T {
    return items[this.below(items.length)] as T;
  }

  times<T>(least: number, most: number, make: () => T): T[] {
    return Array.from({ length: least + this.below(most - least + 1) }, make);
  }
}

export const dice = (count: number): fc.Arbitrary<Dice> =>
  fc.noBias(fc.array(fc.nat(9999), { minLength: count, maxLength: count })).map((numbers) => new Dice(numbers));

/** The roots link to each other. One is also a predicate, one names a graph, and one is not in the data. */
export const ROOTS = ['a', 'b', 'c', 'p', 'g1', 'absent'].map((name) => EX + name);

export const graphs: fc.Arbitrary<string> = dice(300).map((d) => {
  const node = (): string => d.pick(':a', ':b', ':c', ':a', ':b', ':d', '_:x', '_:y', ':g1');
  const literal = (): string => d.pick('1', '2', '3', '"s"', '"t"@en', `"${EX}a"`);
  const triple = (): string => `${node()} ${d.pick(':p', ':q', ':r')} ${d.chance(30) ? literal() : node()} .`;
  const triples = (least: number, most: number): string => d.times(least, most, triple).join(' ');
  return `${triples(12, 24)} :g1 { ${triples(3, 8)} } :g2 { ${triples(3, 8)} }`;
});

export interface GeneratedQuery {
  type: 'select' | 'construct';
  /** `$U` stands for the URI. */
  text: string;
  /** The query without its LIMIT and OFFSET, where these leave it with no single answer. */
  unsliced?: string;
  /** Whether rows that differ never tie in its order. */
  isOrdered: boolean;
}

/** Text with the variables that are in scope after it. */
interface Part {
  text: string;
  scope: string[];
}

class QueryWriter {
  private fresh = 0;

  /** A `plain` writer keeps to what people write: patterns that start at the URI and are connected. */
  constructor(
    private readonly d: Dice,
    private readonly plain: boolean,
  ) {}

  query(): GeneratedQuery {
    const { d } = this;
    const from = d.chance(10) ? d.pick('FROM :g1 FROM NAMED :g2', 'FROM :g1 FROM :g2', 'FROM :g2') : '';
    if (d.chance(70)) {
      const { text, isOrdered, isSliced } = this.select(2, from);
      if (isOrdered || isSliced || !d.chance(8)) return { type: 'select', text: text + this.trailing(text), isOrdered };
      return { type: 'select', text: `${text} ${this.slice()}`, unsliced: text, isOrdered };
    }
    if (d.chance(5)) {
      return { type: 'construct', text: `CONSTRUCT ${from} WHERE { $U ?x ?y . ?y :q ?z }`, isOrdered: false };
    }
    const { text, scope } = this.group(2);
    const end = (): string => d.pick(this.known(scope), '$U', this.known(scope), '_:t', '[]', ':d');
    const object = (): string => d.pick(end(), end(), end(), '"of {{ uri }}"', '[ :r 1 ]', `(${end()})`, '"t"@en');
    const triple = (): string => `${end()} ${d.pick(':p', ':q', this.known(scope))} ${object()} .`;
    const cut = scope.length > 0 && d.chance(15) ? `ORDER BY ${scope.join(' ')} ${this.slice()}` : '';
    const template = d.times(1, 3, triple).join(' ');
    return { type: 'construct', text: `CONSTRUCT { ${template} } ${from} WHERE ${text} ${cut}`, isOrdered: false };
  }

  private trailing(text: string): string {
    const suits = !/GROUP BY|COUNT|MIN\(|MAX\(|SUM|CONCAT\(STR|LIMIT|OFFSET|\* .*ORDER/.test(text);
    return suits && this.d.chance(5) ? ` VALUES ?x { :a :b ${this.d.pick(':d', '$U')} }` : '';
  }

  private slice(): string {
    return this.d.pick('LIMIT 1', 'LIMIT 2', 'LIMIT 2 OFFSET 1', 'OFFSET 1');
  }

  private select(depth: number, from = ''): Part & { isOrdered: boolean; isSliced: boolean } {
    const { d } = this;
    const where = this.group(depth);
    const some = [...new Set(d.times(1, 3, () => this.known(where.scope)))];
    let scope = some;
    let head = some.join(' ');
    let tail = '';
    let hidden = (): string => d.pick(this.known(where.scope), this.expression(where.scope));
    if (d.chance(28)) {
      const keys = d.chance(55) ? some.slice(0, 1) : [];
      const names = d.times(1, 2, () => this.newVariable());
      scope = [...keys, ...names];
      head = [...keys, ...names.map((name) => `(${this.aggregate(where.scope)} AS ${name})`)].join(' ');
      if (keys.length > 0) tail += ` GROUP BY ${keys[0]}`;
      if (d.chance(20)) tail += ` HAVING (COUNT(*) ${d.pick('> 1', '< 2')})`;
      hidden = () => 'COUNT(*)';
    } else if (where.scope.length > 0 && d.chance(20)) {
      [head, scope] = ['*', where.scope];
    } else if (d.chance(20)) {
      const name = this.newVariable();
      [head, scope] = [`${head} (${this.expression(where.scope)} AS ${name})`, [...some, name]];
    }
    const isDistinct = d.chance(25);
    const isOrdered = d.chance(30);
    const isSliced = isOrdered && d.chance(55);
    if (isOrdered) {
      const keys = [...(d.chance(30) ? [hidden()] : []), ...scope];
      tail += ` ORDER BY ${keys.map((key) => `${d.pick('ASC', 'DESC')}(${key})`).join(' ')}`;
    }
    if (isSliced) tail += ` ${this.slice()}`;
    const text = `SELECT ${isDistinct ? 'DISTINCT ' : ''}${head} ${from} WHERE ${where.text}${tail}`;
    return { text, scope, isOrdered, isSliced };
  }

  private aggregate(scope: string[]): string {
    const x = this.known(scope);
    return this.d.pick(
      `COUNT(${x})`,
      'COUNT(*)',
      `COUNT(DISTINCT ${x})`,
      `MIN(${x})`,
      `MAX(${x})`,
      `SUM(IF(${x} = $U, 1, 2))`,
      `STRLEN(GROUP_CONCAT(STR(isIRI(${x}))))`,
      `COUNT(${x}) + 1`,
    );
  }

  private group(depth: number, outer: string[] = []): Part {
    const parts: Part[] = [];
    const scope = (): string[] => [...new Set(parts.flatMap((part) => part.scope))];
    const { d } = this;
    if (this.plain || d.chance(50)) {
      parts.push(depth > 0 && d.chance(25) ? this.union(depth - 1, outer) : this.triples(outer));
    }
    d.times(parts.length > 0 ? 0 : 1, 2, () => parts.push(this.element(depth, scope())));
    return { text: `{ ${parts.map(({ text }) => text).join(' ')} }`, scope: scope() };
  }

  private union(depth: number, outer: string[]): Part {
    const branches = this.d.times(2, 2, () => this.group(depth, outer));
    return { text: branches.map(({ text }) => text).join(' UNION '), scope: branches.flatMap(({ scope }) => scope) };
  }

  private element(depth: number, scope: string[]): Part {
    const { d } = this;
    const inner = (keyword: string): Part => {
      const part = this.group(depth - 1, scope);
      return { ...part, text: `${keyword} ${part.text}` };
    };
    const flat = [
      () => this.triples(scope),
      () => ({ text: `FILTER(${this.condition(scope)})`, scope: [] }),
      () => {
        const name = this.newVariable();
        return { text: `BIND(${this.expression(scope)} AS ${name})`, scope: [name] };
      },
      () => {
        const name = this.variable();
        return { text: `VALUES ${name} { ${d.pick(':a :b', '$U', '$U :d', ':b 1', 'UNDEF :c')} }`, scope: [name] };
      },
    ];
    const nested = [
      () => inner('OPTIONAL'),
      () => inner('OPTIONAL'),
      () => this.union(depth - 1, scope),
      () => ({ ...inner('MINUS'), scope: [] }),
      () => ({ ...inner(d.pick('FILTER EXISTS', 'FILTER NOT EXISTS')), scope: [] }),
      () => inner(''),
      () => {
        const name = d.pick(':g1', '?g', '?g', '$U');
        const part = inner(`GRAPH ${name}`);
        return name === '?g' ? { ...part, scope: [...part.scope, name] } : part;
      },
      () => {
        const part = this.select(depth - 1);
        return { ...part, text: `{ ${part.text} }` };
      },
    ];
    return d.pick<() => Part>(...flat, ...(depth > 0 ? nested : []))();
  }

  private triples(outer: string[]): Part {
    const { d, plain } = this;
    const known = [...outer];
    const triple = (): string => {
      const odd = plain ? [] : [this.variable(), ':b', '[]'];
      const near = d.pick('$U', ...(known.length > 0 ? [this.known(known)] : ['$U']), ...odd);
      const next = plain ? this.newVariable() : this.variable();
      const far = d.chance(15) ? d.pick(':b', '$U', '[]', `[ :q ${next} ]`, ...(plain ? [] : ['"{{ uri }}"'])) : next;
      const verb = d.chance(20) ? this.path() : d.pick(':p', ':q', ':r', plain ? this.newVariable() : this.variable());
      if (far === next) known.push(next);
      if (!plain && d.chance(4)) return `${this.variable()} $U ${far} .`;
      return d.chance(15) && far === next ? `${far} ${verb} ${near} .` : `${near} ${verb} ${far} .`;
    };
    const text = d.times(1, 2, triple).join(' ');
    return { text, scope: text.match(/\?\w+/g) ?? [] };
  }

  private path(): string {
    const paths = [':p/:q', ':p|:q', '^:p', ':p+', ':p*', ':q?', ':p/:q*', '(:p|:q)/:r', '!:p', ':p/^:q', '^(:p/:q)'];
    return this.d.pick(...paths);
  }

  private condition(scope: string[]): string {
    const x = this.known(scope);
    return this.d.pick(
      `isIRI(${x})`,
      `${x} != $U`,
      `${x} = $U`,
      `!BOUND(${x})`,
      `${x} IN ($U, :b, :p)`,
      `STR(${x}) != "{{ uri }}"`,
      `isLiteral(${x}) || ${x} != :a`,
      `LANG(${x}) = "en"`,
      `!EXISTS { ${x} :p $U }`,
    );
  }

  private expression(scope: string[]): string {
    const x = this.known(scope);
    return this.d.pick(
      x,
      '$U',
      'STR($U)',
      `COALESCE(${x}, $U)`,
      `IF(${x} = $U, "self", "other")`,
      'CONCAT("{{ uri }}", "#it")',
      '<{{ uri }}/part>',
      `IF(EXISTS { $U :q ${x} }, 1, 0)`,
    );
  }

  private known(scope: string[]): string {
    return scope.length > 0 ? this.d.pick(...scope) : '?x';
  }

  private variable(): string {
    return this.d.pick('?x', '?y', '?z');
  }

  private newVariable(): string {
    return `?v${this.fresh++}`;
  }
}

/** Longer queries hold cross products that take minutes. */
const MAX_LENGTH = 400;

function queriesOf(isPlain: (d: Dice) => boolean): fc.Arbitrary<GeneratedQuery> {
  return dice(300)
    .map((d) => new QueryWriter(d, isPlain(d)).query())
    .filter(({ text }) => text.length <= MAX_LENGTH);
}

export const queries = queriesOf((d) => d.chance(35));
export const plainQueries = queriesOf(() => true);
