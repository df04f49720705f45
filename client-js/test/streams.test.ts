/** Streams that do not end well, from a fake model on loopback. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";

import { createOpenAI } from "@ai-sdk/openai";
import { streamText, wrapLanguageModel } from "ai";
import { Memoryhub } from "memoryhub-client";
import { memoryMiddleware } from "memoryhub-client/ai";

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
let open: ServerResponse;

const fake = createServer((_, response) => {
  open = response.writeHead(200, { "Content-Type": "text/event-stream" });
  open.write(event({ choices: [{ index: 0, delta: { content: "Half" } }] }));
});
await once(fake.listen(0, "127.0.0.1"), "listening");
after(() => void fake.close().closeAllConnections());
const baseURL = `http://127.0.0.1:${(fake.address() as AddressInfo).port}`;

const ENDINGS: Record<string, (aborter: AbortController) => unknown> = {
  stop: () => open.end(event({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }] })),
  error: () => open.end(event({ error: { message: "Overloaded", type: "server_error" } })),
  abort: (aborter) => aborter.abort(),
};

test("text arrives before the stream ends, and only a stream that ends well is recorded", async () => {
  const ada = new Memoryhub().agent(process.env.AGENT ?? "").user("ada");
  for (const [thread, end] of Object.entries(ENDINGS)) {
    const aborter = new AbortController();
    const { fullStream } = streamText({
      model: wrapLanguageModel({
        model: createOpenAI({ baseURL, apiKey: "fake" }).chat("gpt-4o"),
        middleware: memoryMiddleware(ada, { thread, timeoutMs: 60_000 }),
      }),
      prompt: "Hello.",
      abortSignal: aborter.signal,
      maxRetries: 0,
      onError: () => undefined,
    });
    for await (const part of fullStream) if (part.type === "text-delta") end(aborter);
  }

  const recorded = [];
  for await (const { thread } of ada.threads()) recorded.push(thread);
  assert.deepEqual(recorded, ["stop"]);
});
