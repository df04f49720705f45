/** Through a relay on loopback, which fails as a network or a proxy would. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { after, beforeEach, test } from "node:test";

import * as client from "memoryhub-client";

const { AGENT = "", MEMORYHUB_URL } = process.env;
let script: ((response: ServerResponse, pass: () => Promise<Response>) => unknown)[];
let keys: unknown[];

const relay = createServer(async (request, response) => {
  keys.push(request.headers["idempotency-key"]);
  const body = await text(request);
  const headers = request.headers as Record<string, string>;
  const pass = () => fetch(`${MEMORYHUB_URL}${request.url}`, { method: "POST", headers, body });
  const step = script.shift();
  if (step) return step(response, pass);
  const real = await pass();
  response.writeHead(real.status).end(await real.text());
});
await once(relay.listen(0, "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}/api/v1/`;
const ada = new client.Memoryhub({ url }).agent(AGENT).user("ada");

beforeEach(() => void ([script, keys] = [[], []]));
after(() => void relay.close().closeAllConnections());

test("a write whose answer is lost happens once", async () => {
  script = [
    (response, pass) => pass().then(() => response.destroy()),
    (response) => response.writeHead(502).end("<html>"),
  ];

  await ada.addMessages([{ role: "user", content: "Once." }], { thread: "t" });

  assert.deepEqual([keys.length, new Set(keys).size], [3, 1]);
  assert.equal((await new client.Memoryhub().agent(AGENT).user("ada").messages("t")).length, 1);
});

test("a refusal, a long Retry-After and a stranger's page are not retried", async () => {
  await assert.rejects(ada.notes.add("My password is hunter2!x9"), client.RefusedError);
  script = [(response) => response.writeHead(429, { "Retry-After": "3600" }).end()];
  await assert.rejects(ada.context(), { name: "RateLimitError", retryAfter: 3600 });
  script = [(response) => response.end("<html>")];
  await assert.rejects(ada.context(), { code: "not_json" });

  assert.equal(keys.length, 3);
});

test("a server that never answers is given up on, or the caller aborts", async () => {
  const aborter = new AbortController();
  script = [() => aborter.abort(), () => "no answer"];

  await assert.rejects(ada.withOptions({ signal: aborter.signal }).context(), {
    name: "AbortError",
  });
  const impatient = ada.withOptions({ timeoutMs: 50, retries: 0 });
  await assert.rejects(impatient.context(), client.UnreachableError);
});
