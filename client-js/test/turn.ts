/** One turn in the AI SDK, which tests/client/test_adapters.py judges as it does Python's. */

import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { Memoryhub } from "memoryhub-client";
import { memoryMiddleware } from "memoryhub-client/ai";
import { z } from "zod";

const [baseURL, slug, question, mode] = process.argv.slice(2);
const ada = new Memoryhub().agent(slug).user("ada");
const call = {
  model: wrapLanguageModel({
    model: createOpenAI({ baseURL, apiKey: "fake" }).chat("gpt-4o"),
    middleware: memoryMiddleware(ada, { thread: "t1", timeoutMs: 60_000 }),
  }),
  system: "Be brief.",
  messages: [
    { role: "user" as const, content: "Hello." },
    { role: "assistant" as const, content: "Hi." },
    { role: "user" as const, content: question },
  ],
  tools: {
    weather: tool({
      inputSchema: z.object({ city: z.string() }),
      execute: ({ city }) => "Rain. ".repeat(city === "Bergen" ? 50_000 : 1),
    }),
  },
  stopWhen: stepCountIs(2),
};
const result = mode === "stream" ? streamText(call) : await generateText(call);
console.log(JSON.stringify([await result.text, JSON.stringify((await result.response).messages)]));
