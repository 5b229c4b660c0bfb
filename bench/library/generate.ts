const TOPICS = 300;
const PEOPLE = 2000;
const DAY_MS = 86_400_000;

/** Turtle for `count` works with their authors, topics, citations and reviews. A count always gives the same text. */
export function generateLibrary(count: number): string {
  let state = 1;
  function upTo(limit: number): number {
    state = (state * 48271) % 2147483647;
    return state % limit;
  }
  const lines = ['@prefix : <https://library.example/> .', '@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .'];

  for (let i = 1; i < TOPICS; i++) lines.push(`:topic${i} :broader :topic${Math.floor((i - 1) / 4)} .`);
  for (let i = 0; i < PEOPLE; i++) {
    lines.push(`:person${i} :name "Author ${i}" .`);
    if (upTo(3) > 0) lines.push(`:person${i} :born ${1900 + upTo(100)} .`);
  }
  for (let i = 0; i < count; i++) {
    const work = `:work${i}`;
    lines.push(`${work} a :Work ; :title "Study ${i}"@en ; :pages ${4 + upTo(400)} ; :topic :topic${upTo(TOPICS)} .`);
    for (let left = 1 + upTo(3); left > 0; left--) lines.push(`${work} :author :person${upTo(PEOPLE)} .`);
    for (let left = i > 0 ? upTo(6) : 0; left > 0; left--) lines.push(`${work} :cites :work${upTo(i)} .`);
    if (upTo(20) === 0) lines.push(`${work} :retracted true .`);
    for (let left = upTo(5); left > 0; left--) {
      const date = new Date(Date.UTC(2010, 0, 1) + upTo(5000) * DAY_MS).toISOString().slice(0, 10);
      lines.push(`:review${i}-${left} :reviewOf ${work} ; :date "${date}"^^xsd:date ; :rating ${1 + upTo(5)} .`);
    }
  }
  return `${lines.join('\n')}\n`;
}
