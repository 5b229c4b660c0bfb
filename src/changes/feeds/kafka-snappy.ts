const MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
/** The magic, and two version numbers. */
const HEADER_BYTES = 16;

interface Codec {
  decompressSync(data: Buffer): Buffer;
}

const taught = new WeakSet<Codec>();

/**
 * Java producers and the broker write snappy-java's framing: a header, then blocks that each follow their length. The
 * client reads only one bare block and has no option for a codec, so its own is extended. No bare block starts with
 * the magic, so whatever it could read before is read as before.
 */
export function acceptJavaFraming(snappy: Codec): void {
  if (taught.has(snappy)) return;
  taught.add(snappy);
  const readBlock = snappy.decompressSync.bind(snappy);
  snappy.decompressSync = (data: Buffer): Buffer => {
    if (!Buffer.isBuffer(data) || !data.subarray(0, MAGIC.length).equals(MAGIC)) return readBlock(data);
    const blocks: Buffer[] = [];
    for (let at = HEADER_BYTES; at < data.length; ) {
      const end = at + 4 + data.readUInt32BE(at);
      blocks.push(readBlock(data.subarray(at + 4, end)));
      at = end;
    }
    return Buffer.concat(blocks);
  };
}
