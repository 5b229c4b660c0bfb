/**
 * The server's parser first, as the fastest; then what it lacks: a zone without a time, and years that do not have
 * four digits. There is no `epoch_millis`, which would put the year 800 in 1970.
 */
export const XSD_DATE_FORMAT = [
  'strict_date_optional_time',
  'u[-MM[-dd]][XXX]',
  'uXXX',
  'u-MMXXX',
  "u-MM-dd'T'HH:mm:ss[.SSS][XXX]",
].join('||');

const ZONE = /(?<zone>Z|[+-](?:0\d|1[0-4]):[0-5]\d)?/.source;
const TIME = /T(?<time>(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d|24:00:00(?!\.0*[1-9]))(?:\.(?<fraction>\d+))?/.source;
/** Years end at eight digits, near where milliseconds since 1970 outgrow a long. */
const XSD_DATE = new RegExp(`^(?<year>-?\\d{1,8})(?:-(?<month>\\d\\d)(?:-(?<day>\\d\\d)(?:${TIME})?)?)?${ZONE}$`);
/** What `strict_date_optional_time` takes. */
const ISO_DATE =
  /^(?<year>-?\d{4})(?:-(?<month>\d\d)(?:-(?<day>\d\d)(?:T(?:(?:[01]\d|2[0-3])(?::[0-5]\d(?::[0-5]\d(?:[.,]\d{1,9})?)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?)?)?)?$/;
const EPOCH_MILLIS = /^-?\d{1,18}(?:\.\d+)?$/;
const DAYS_IN_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

type Parts = Partial<Record<'year' | 'month' | 'day' | 'time' | 'fraction' | 'zone', string>>;

function parse(pattern: RegExp, text: string): Parts | undefined {
  const parts: Parts | undefined = pattern.exec(text)?.groups;
  if (!parts) return undefined;
  const [year, month, day] = [Number(parts.year), Number(parts.month ?? 1), Number(parts.day ?? 1)];
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = month === 2 && isLeap ? 29 : (DAYS_IN_MONTH[month - 1] ?? 0);
  return day >= 1 && day <= days ? parts : undefined;
}

/** Whether a date field without a `format` takes it. */
export function isDefaultDate(text: string): boolean {
  return parse(ISO_DATE, text) !== undefined || EPOCH_MILLIS.test(text);
}

/**
 * The form of a date that `XSD_DATE_FORMAT` reads: itself, nothing if it is no date, or a stand-in where no format
 * can say what XSD means. Formats are strict, so 24:00:00 becomes the last millisecond of its day.
 */
export function readableDate(text: string): string | undefined {
  if (parse(ISO_DATE, text)) return text;
  const parts = parse(XSD_DATE, text);
  if (!parts) return undefined;
  const { year, month, day, time, fraction, zone = '' } = parts;
  if (time === undefined) return text;
  const millis = fraction === undefined ? '' : `.${fraction.padEnd(3, '0').slice(0, 3)}`;
  return `${year}-${month}-${day}T${time === '24:00:00' ? '23:59:59.999' : time + millis}${zone}`;
}
