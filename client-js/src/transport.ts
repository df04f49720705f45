import * as errors from "./errors.js";
import type { Route, Schemas } from "./routes.js";

const DEFAULT_URL = "http://127.0.0.1:8000";
const RETRIED_STATUSES = [429, 502, 503, 504];
const FIRST_PAUSE_MS = 500;
const LONGEST_BACKOFF_MS = 8_000;
const BY_STATUS: Record<number, typeof errors.MemoryhubError> = {
  400: errors.InvalidRequestError,
  401: errors.AuthenticationError,
  403: errors.ForbiddenError,
  404: errors.NotFoundError,
  409: errors.ConflictError,
  410: errors.GoneError,
  413: errors.TooLargeError,
  422: errors.RefusedError,
  429: errors.RateLimitError,
};

export interface CallOptions {
  /** For each attempt. A longer `Retry-After` is not waited for. Default: 60,000. */
  timeoutMs?: number;
  /** Default: 3. */
  retries?: number;
  signal?: AbortSignal;
}

export interface ClientOptions extends CallOptions {
  /** Default: `MEMORYHUB_URL`, or else `http://127.0.0.1:8000`. */
  url?: string;
  /** Default: `MEMORYHUB_API_KEY`. */
  key?: string;
  fetch?: typeof fetch;
}

type Values = Record<string, unknown>;

export class Transport {
  readonly #options: ClientOptions & { url: string; key: string };

  constructor(options: ClientOptions) {
    const environment = typeof process === "undefined" ? {} : process.env;
    // A blank option does not fall back to the environment, whose key may reach further.
    const key = (options.key ?? environment.MEMORYHUB_API_KEY ?? "").trim();
    const url = (options.url ?? (environment.MEMORYHUB_URL || DEFAULT_URL)).trim();
    if (!/^https?:\/\//.test(url)) {
      throw new TypeError("The server's URL must start with http:// or https://.");
    }
    if (!/^[ -~]+$/.test(key)) {
      const detail = "Pass a valid key, or set MEMORYHUB_API_KEY.";
      throw new errors.AuthenticationError(detail, { code: "no_key" });
    }
    this.#options = { ...options, key, url: url.replace(/(\/api\/v1)?\/*$/, "") };
  }

  with(options: CallOptions): Transport {
    return new Transport({ ...this.#options, ...options });
  }

  /** `heldMs` is how long the server was asked to hold its answer. */
  async send(route: Route, fields: Values, heldMs = 0): Promise<unknown> {
    const { timeoutMs = 60_000, retries = 3, signal } = this.#options;
    const [url, request] = this.#request(route, fields);
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#attempt(url, request, timeoutMs + heldMs);
      } catch (error) {
        if (!mayPass(error) || attempt >= retries) throw error;
        const askedMs = (error.retryAfter ?? 0) * 1000;
        if (askedMs > timeoutMs) throw error;
        const backoffMs = Math.min(FIRST_PAUSE_MS * 2 ** attempt, LONGEST_BACKOFF_MS);
        await pause(Math.max(askedMs, (backoffMs * (1 + Math.random())) / 2), signal);
      }
    }
  }

  /** Built once for all attempts, so that they share an idempotency key. */
  #request(route: Route, fields: Values): [URL, RequestInit] {
    const [method, template] = route.split(" ") as [string, string];
    const path = template.replace(/\{(\w+)\}/g, (_, name: string) => segment(name, fields[name]));
    const given = Object.entries(fields).filter(
      ([name, value]) => value !== undefined && !template.includes(`{${name}}`),
    );
    const url = new URL(`${this.#options.url}/api/v1${path}`);
    const headers = new Headers({ Authorization: `Bearer ${this.#options.key}` });
    if (method !== "GET") headers.set("Idempotency-Key", crypto.randomUUID());
    let body;
    if (method === "GET" || method === "DELETE") {
      for (const [name, value] of given) url.searchParams.set(name, asText(value));
    } else if (fields.file instanceof Blob) {
      body = new FormData();
      for (const [name, value] of given)
        body.set(name, value instanceof Blob ? value : asText(value));
    } else {
      headers.set("Content-Type", "application/json");
      body = JSON.stringify(Object.fromEntries(given));
    }
    return [url, { method, headers, body, redirect: "manual" }];
  }

  async #attempt(url: URL, request: RequestInit, timeoutMs: number): Promise<unknown> {
    const { signal: callers, fetch: send = fetch } = this.#options;
    const timeout = AbortSignal.timeout(Math.ceil(timeoutMs));
    const signal = callers ? AbortSignal.any([callers, timeout]) : timeout;
    let response, content;
    try {
      response = await send(url, { ...request, signal });
      content = await response.blob();
    } catch (cause) {
      callers?.throwIfAborted();
      const detail = `No answer from ${url.host}${timeout.aborted ? " in time" : ""}.`;
      throw new errors.UnreachableError(detail, { code: "unreachable", cause });
    }
    if (!response.ok) throw errorFor(response, await parsed(content));
    if (response.status === 204) return undefined;
    if (response.headers.get("Content-Disposition")?.startsWith("attachment")) return content;
    const answer = await parsed(content);
    if (answer !== undefined) return answer;
    throw new errors.ServerError("The answer is not JSON. Check the URL.", { code: "not_json" });
  }
}

/** `fetch` resolves "." and ".." however they are encoded, which would lead to another route. */
function segment(name: string, value: unknown): string {
  const text = typeof value === "number" ? String(value) : value;
  if (typeof text === "string" && !/^\.{0,2}$/.test(text)) return encodeURIComponent(text);
  const detail = `'${name}' must be a string other than "", "." and "..".`;
  throw new errors.InvalidRequestError(detail, { code: "invalid", field: name });
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);
}

async function parsed(content: Blob): Promise<unknown> {
  try {
    return JSON.parse(await content.text());
  } catch {
    return undefined; // a proxy answers in HTML
  }
}

function errorFor({ status, headers }: Response, answer: unknown): errors.MemoryhubError {
  const problem = (answer ?? {}) as Partial<Schemas["ProblemOut"]>;
  const Kind = BY_STATUS[status] ?? (status >= 500 ? errors.ServerError : errors.MemoryhubError);
  const wait = headers.get("Retry-After") ?? "";
  return new Kind(problem.detail ?? `The server answered ${status}.`, {
    code: problem.code ?? `http_${status}`,
    status,
    field: problem.field,
    retryAfter: /^\d+$/.test(wait) ? Number(wait) : undefined,
  });
}

function mayPass(error: unknown): error is errors.MemoryhubError {
  if (error instanceof errors.UnreachableError) return true;
  return error instanceof errors.MemoryhubError && RETRIED_STATUSES.includes(error.status ?? 0);
}

/** Ends early on an abort, which the next attempt then reports. */
function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener("abort", end);
  });
}
