/** By what the network reports, the likely mistake in the address of a server that has never answered. */
const CAUSES: [RegExp, string][] = [
  [/ECONNREFUSED/, 'Nothing listens on that port: start the server, or correct the port.'],
  [/ENOTFOUND|EAI_AGAIN/, 'The host name is not known: correct it.'],
  [/wrong version number|packet length too long|EPROTO/i, 'That port does not speak TLS: write http:// for https://.'],
  [/certificate|altnames/i, 'Its certificate is not trusted for that host: name its authority in `ca_file`.'],
  [
    /other side closed|ECONNRESET|socket hang up|HTTP\/1\.1 protocol/i,
    'If that port speaks TLS, write https:// for http://.',
  ],
];

export function likelyCause(failure: string): string | undefined {
  return CAUSES.find(([sign]) => sign.test(failure))?.[1];
}
