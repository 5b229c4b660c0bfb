import { wktToGeoJSON } from 'betterknown';
import type { Json, JsonObject } from '../util/json.js';

/** The reference systems in degrees that are within metres of WGS 84: itself, ETRS89 and NAD83, each also in 3D. */
const LATITUDE_FIRST = /\bEPSG\b.*[/:](4326|4979|4258|4937|4269)$/i;
const LONGITUDE_FIRST = /[/:]CRS(84h?|83)$/i;
const NUMBER = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?`;
/** With its height and measure, which the parser takes only after a Z or M. */
const POSITION = new RegExp(`(?<=[(,])(${NUMBER} ${NUMBER})(?: ${NUMBER}){0,2}(?=[,)])`, 'gi');
const MAX_NESTING = 16;

type Position = [longitude: number, latitude: number];

/** Why a text is no geometry. It completes "has a geometry that". */
export class BadGeometry {
  constructor(readonly fault: string) {}
}

/** A GeoSPARQL WKT literal as GeoJSON in two dimensions, or nothing for an empty geometry. */
export function readGeometry(text: string): JsonObject | BadGeometry | undefined {
  const [, system = 'urn:ogc:def:crs:OGC::CRS84', wkt = ''] = /^\s*(?:<([^>]*)>)?(.*)$/s.exec(text) ?? [];
  const swaps = LATITUDE_FIRST.test(system);
  if (!swaps && !LONGITUDE_FIRST.test(system)) return new BadGeometry('is in a reference system other than WGS 84');
  // The parser takes no line breaks.
  const plain = wkt
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/ ?(?:Z|M|ZM)? ?\( ?/gi, '(')
    .replace(/ ?([,)]) ?/g, '$1')
    .replace(POSITION, '$1');
  if (plain === '') return undefined;
  try {
    checkSyntax(plain);
    const geometry = wktToGeoJSON(plain.replaceAll('(', ' (').replaceAll('( (', '((')) as JsonObject | null;
    return geometry ? checked(geometry, swaps) : undefined;
  } catch (error) {
    return error instanceof BadGeometry ? error : new BadGeometry('is not WKT');
  }
}

/** The parser reads 4.3.5 as 4.3, recurses without a limit, and ignores what follows the first geometry. */
function checkSyntax(wkt: string): void {
  if (/[^a-z (),]/i.test(wkt.replace(POSITION, ''))) throw new SyntaxError();
  let depth = 0;
  for (const { 0: bracket, index } of wkt.matchAll(/[()]/g)) {
    depth += bracket === '(' ? 1 : -1;
    if (depth > MAX_NESTING || (depth === 0 && index < wkt.length - 1)) throw new SyntaxError();
  }
}

function checked({ type, coordinates, geometries }: JsonObject, swaps: boolean): JsonObject | undefined {
  if (Array.isArray(geometries)) {
    const parts = geometries.flatMap((one) => (one && checked(one as JsonObject, swaps)) || []);
    return parts.length > 0 ? { type: String(type), geometries: parts } : undefined;
  }
  const fewest = String(type).endsWith('Polygon') ? 4 : String(type).endsWith('LineString') ? 2 : 1;
  const check = (part: Json[]): Json[] => {
    if (typeof part[0] === 'number') {
      const [longitude, latitude] = (swaps ? part.toReversed() : part) as Position;
      if (Math.abs(longitude) <= 180 && Math.abs(latitude) <= 90) return [longitude, latitude];
      throw new BadGeometry('has a position that is not in degrees on the globe');
    }
    const isLine = typeof (part[0] as Json[])[0] === 'number';
    if (isLine && (part.length < fewest || (fewest === 4 && String(part[0]) !== String(part.at(-1)))))
      throw new BadGeometry('has a line of too few points, or a ring that is not closed');
    return part.map((inner) => check(inner as Json[]));
  };
  return { type: String(type), coordinates: check(coordinates as Json[]) };
}

/** The middle of a geometry's bounding box. That of several parts goes across the date line where it is narrower so. */
export function centreOf(geometry: JsonObject): JsonObject {
  const numbersOf = ({ coordinates, geometries }: JsonObject): number[] =>
    Array.isArray(geometries)
      ? geometries.flatMap((one) => numbersOf(one as JsonObject))
      : ((coordinates as unknown[]).flat(3) as number[]);
  const numbers = numbersOf(geometry);
  const span = (values: number[]): { middle: number; width: number } => {
    const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    return { middle: (least + most) / 2, width: most - least };
  };
  const longitudes = numbers.filter((_, i) => i % 2 === 0);
  const [direct, across] = [span(longitudes), span(longitudes.map((one) => (one < 0 ? one + 360 : one)))];
  const hasParts = /^Multi|Collection$/.test(String(geometry.type));
  const lon = hasParts && direct.width > 180 && across.width > 0 && across.width < 180 ? across.middle : direct.middle;
  return { lat: span(numbers.filter((_, i) => i % 2 === 1)).middle, lon: lon > 180 ? lon - 360 : lon };
}
