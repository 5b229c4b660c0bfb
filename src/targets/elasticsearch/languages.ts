/** The languages that most data is in. They get fields before the others when `languages:` does not say. */
const COMMON: Record<string, string> = {
  en: 'english',
  fr: 'french',
  de: 'german',
  es: 'spanish',
  it: 'italian',
  nl: 'dutch',
  pt: 'portuguese',
};

/** Only analyzers that Elasticsearch 8 and OpenSearch 2 both have built in. */
const OTHERS: Record<string, string> = {
  ar: 'arabic',
  bg: 'bulgarian',
  bn: 'bengali',
  ca: 'catalan',
  ckb: 'sorani',
  cs: 'czech',
  da: 'danish',
  el: 'greek',
  et: 'estonian',
  eu: 'basque',
  fa: 'persian',
  fi: 'finnish',
  ga: 'irish',
  gl: 'galician',
  hi: 'hindi',
  hu: 'hungarian',
  hy: 'armenian',
  id: 'indonesian',
  ja: 'cjk',
  ko: 'cjk',
  lt: 'lithuanian',
  lv: 'latvian',
  nb: 'norwegian',
  nn: 'norwegian',
  no: 'norwegian',
  ro: 'romanian',
  ru: 'russian',
  sv: 'swedish',
  th: 'thai',
  tr: 'turkish',
  zh: 'cjk',
};

export const COMMON_LANGUAGES = Object.keys(COMMON);
export const OTHER_LANGUAGES = Object.keys(OTHERS);
export const ANALYZERS: ReadonlyMap<string, string> = new Map(Object.entries({ ...COMMON, ...OTHERS }));

/** A regional tag such as `en-gb` takes its base language's. */
export function analyzerOf(tag: string): string | undefined {
  return ANALYZERS.get(tag.replace(/-.*/, ''));
}
