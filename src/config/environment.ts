export type Environment = Readonly<Record<string, string | undefined>>;

/** Expands `${NAME}` and `${NAME:default}`. A default may hold further references; a variable's value is never read for any. */
export function expand(text: string, environment: Environment, unset: (name: string) => string): string {
  const opening = /\$\{([A-Za-z_][\w.-]*)([:}])/.exec(text);
  if (!opening) return text;
  const [head, name = '', delimiter] = opening;
  const start = opening.index + head.length;
  let end = start;
  for (let depth = delimiter === ':' ? 1 : 0; depth > 0; end++) {
    if (end === text.length) return text;
    if (text[end] === '{') depth++;
    if (text[end] === '}') depth--;
  }
  const value =
    environment[name] ?? (delimiter === ':' ? expand(text.slice(start, end - 1), environment, unset) : unset(name));
  return text.slice(0, opening.index) + value + expand(text.slice(end), environment, unset);
}
