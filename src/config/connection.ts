/** How to reach a server, with every secret read from its file. */
export interface Connection {
  /** Without user and password, which are moved out of it. It may still have a query string: show `label`. */
  url: string;
  /** Origin and path, safe to show. */
  label: string;
  /** The user's own headers and `authorization`, with lower-case names. */
  headers: Record<string, string>;
  /** For a server that answers Basic with a Digest challenge. */
  login?: { user: string; password: string };
  /** PEM text. */
  ca?: string;
  connectTimeoutMs: number;
  readTimeoutMs: number;
}
