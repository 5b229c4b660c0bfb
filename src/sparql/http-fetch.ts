import { Agent, type Dispatcher, request } from 'undici';
import type { Connection } from '../config/connection.js';
import { type DigestSigner, digestSigner } from './digest.js';

/** The part of a fetch response that we read. */
export interface Reply {
  status: number;
  headers: { get(name: string): string | null };
  body?: AsyncIterable<Uint8Array> | null;
  text(): Promise<string>;
  /** Filled once the body has been read. */
  trailers?: Record<string, string>;
}

/** A `fetch` for POSTs to one server, with its keep-alive pool, time-outs, certificates and Digest login. */
export class HttpFetch {
  private readonly dispatcher: Agent;
  private signer: DigestSigner | undefined;

  /** `onResend` is awaited before each further request that a Digest challenge causes. */
  constructor(
    private readonly connection: Connection,
    private readonly onResend: () => Promise<void>,
  ) {
    this.dispatcher = new Agent({
      connect: { ca: connection.ca, timeout: connection.connectTimeoutMs },
      headersTimeout: connection.readTimeoutMs,
      bodyTimeout: connection.readTimeoutMs,
    });
  }

  readonly fetch = async (url: URL, init: { headers: Headers; body: string }): Promise<Reply> => {
    const post = (signer?: DigestSigner): Promise<Dispatcher.ResponseData> => {
      const digest = signer && { authorization: signer(url.pathname + url.search) };
      // Only on request does Neptune report in a trailer that it failed after status 200.
      const headers = { te: 'trailers', ...Object.fromEntries(init.headers), ...this.connection.headers, ...digest };
      return request(url, { method: 'POST', headers, body: init.body, dispatcher: this.dispatcher });
    };
    let response = await post(this.signer);
    const { login } = this.connection;
    const challenge = response.statusCode === 401 && String(response.headers['www-authenticate']);
    const signer = login && challenge && digestSigner(challenge, login.user, login.password);
    if (signer) {
      await response.body.dump();
      this.signer = signer;
      await this.onResend();
      response = await post(signer);
    }
    const { statusCode, headers, body, trailers } = response;
    return {
      status: statusCode,
      headers: { get: (name) => headers[name]?.toString() ?? null },
      body,
      text: () => body.text(),
      trailers,
    };
  };

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }
}
