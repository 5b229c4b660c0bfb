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
  /^(?<year>-?\d{4})(?:-(?<month>\d\d)(?:-(?<day>\d\d)(?:T(?:(?<time>(?:[01]\d|2[0-3])(?::[0-5]\d){0,2})(?:(?<=:\d\d:\d\d)[.,](?<fraction>\d{1,9}))?(?<zone>Z|[+-]\d\d(?::?\d\d)?)?)?)?)?)?$/;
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

/** The calendar repeats after 400 years, which lets `Date` reckon with years that it cannot hold. */
const CYCLE = { years: 400, ms: 146_097 * 86_400_000, base: 2000 };

function utc(year: number, month = 1, day = 1): number {
  const cycles = Math.floor((year - CYCLE.base) / CYCLE.years);
  return Date.UTC(year - cycles * CYCLE.years, month - 1, day) + cycles * CYCLE.ms;
}

/** The first and last millisecond of a year, month, day or time, as a server reads it: in UTC unless it has a zone. */
export function periodOf(text: string): { first: number; last: number } | undefined {
  const readable = readableDate(text);
  const parts = readable === undefined ? undefined : (parse(ISO_DATE, readable) ?? parse(XSD_DATE, readable));
  if (!parts) return undefined;
  const { time, fraction = '', zone = '' } = parts;
  const [year, month, day] = [parts.year, parts.month, parts.day].map((part) => (part ? Number(part) : undefined));
  const [, sign = '+', zoneHours = 0, zoneMinutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? [];
  const offset = Number(`${sign}1`) * (Number(zoneHours) * 60 + Number(zoneMinutes)) * 60_000;
  const clock = time?.split(':').map(Number) ?? [];
  const units = [3_600_000, 60_000, 1000];
  const since = clock.reduce((sum, n, i) => sum + n * (units[i] ?? 0), Number(fraction.padEnd(3, '0').slice(0, 3)));
  const first = utc(year ?? 0, month, day) + since - offset;
  if (time) return { first, last: first + (fraction ? 1 : (units[clock.length - 1] ?? 1)) - 1 };
  const next = day ? utc(year ?? 0, month, day + 1) : month ? utc(year ?? 0, month + 1) : utc((year ?? 0) + 1);
  return { first, last: next - offset - 1 };
}

/** The year or month of an instant in UTC, as in `2020` and `2020-05`. */
export function nameOfPeriod(instant: number, unit: 'year' | 'month'): string {
  const cycles = Math.floor((instant - Date.UTC(CYCLE.base)) / CYCLE.ms);
  const date = new Date(instant - cycles * CYCLE.ms);
  const year = date.getUTCFullYear() + cycles * CYCLE.years;
  const name = `${year < 0 ? '-' : ''}${String(Math.abs(year)).padStart(4, '0')}`;
  return unit === 'year' ? name : `${name}-${String(date.getUTCMonth() + 1).padStart(2, '0')}`;
}
