/** Both halves of a turn, as a middleware for the Vercel AI SDK. */

import type { LanguageModelMiddleware } from "ai";

import { MemoryhubError } from "./errors.js";
import type { Options } from "./routes.js";
import type { Message, User } from "./users.js";

type Generate = NonNullable<LanguageModelMiddleware["wrapGenerate"]>;
type Prompt = Parameters<Generate>[0]["params"]["prompt"];
type Reply = Awaited<ReturnType<Generate>>["content"];
type Streamed = Awaited<ReturnType<NonNullable<LanguageModelMiddleware["wrapStream"]>>>["stream"];
type StreamPart = Streamed extends ReadableStream<infer Part> ? Part : never;

// Under the server's limit for a message, past which the whole turn would be refused.
const LONGEST_TEXT_BYTES = 200_000;

export interface MemoryOptions extends Options<"POST /agents/{slug}/messages", "messages"> {
  /** For the call that gets the block, such as `budget_tokens` or `filters`. */
  context?: Options<"POST /agents/{slug}/context", "query" | "thread">;
  /** How long the agent waits for the server before it goes on without. Default: 5,000. */
  timeoutMs?: number;
  /** Is told of each failure, in words that hold nothing of the turn. Default: `console.warn`. */
  log?: (message: string) => void;
}

/** Gives each model call the user's context block, and hands over what the call added. */
export function memoryMiddleware(user: User, options: MemoryOptions): LanguageModelMiddleware {
  const { context, timeoutMs = 5_000, log = console.warn, ...turn } = options;
  if (!turn.thread) throw new TypeError("Pass the name of the conversation as 'thread'.");

  function report(failedTo: string, error: unknown) {
    const reason = error instanceof MemoryhubError ? error.code : (error as Error).name;
    log(`memoryhub could not ${failedTo} (${reason}). The agent goes on.`);
  }

  async function record(prompt: Prompt, reply: Reply) {
    try {
      const messages = [...unanswered(prompt), { role: "assistant", content: reply }].flatMap(
        toSend,
      );
      if (messages.length)
        await user.withOptions({ timeoutMs, retries: 1 }).addMessages(messages, turn);
    } catch (error) {
      report("record the turn", error);
    }
  }

  return {
    specificationVersion: "v3", // which version 7 of the SDK takes too

    async transformParams({ params }) {
      const { prompt, abortSignal: signal } = params;
      try {
        const { text } = await user
          .withOptions({ timeoutMs, retries: 0, signal })
          .context(latestQuestion(prompt), { ...context, thread: turn.thread });
        return text ? { ...params, prompt: withBlock(prompt, text) } : params;
      } catch (error) {
        signal?.throwIfAborted();
        report("get the context", error);
        return params;
      }
    },

    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      await record(params.prompt, result.content);
      return result;
    },

    async wrapStream({ doStream, params }) {
      const { stream, ...rest } = await doStream();
      const reply: Reply = [];
      let failed = false;
      const recorded = stream.pipeThrough(
        new TransformStream<StreamPart, StreamPart>({
          transform(part, controller) {
            controller.enqueue(part);
            const last = reply.at(-1);
            if (part.type === "text-start") reply.push({ type: "text", text: "" });
            if (part.type === "text-delta" && last?.type === "text") last.text += part.delta;
            else if (part.type === "text-delta") reply.push({ type: "text", text: part.delta });
            if (part.type === "tool-call" || part.type === "tool-result") reply.push(part);
            failed ||= part.type === "error";
          },
          // Awaited, or a serverless host could end the process first.
          flush: () => (failed ? undefined : record(params.prompt, reply)),
        }),
      );
      return { ...rest, stream: recorded };
    },
  };
}

function latestQuestion(prompt: Prompt): string {
  const parts = prompt.findLast((message) => message.role === "user")?.content ?? [];
  return clipped(parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n"));
}

function withBlock(prompt: Prompt, block: string): Prompt {
  const firstSpoken = prompt.findIndex((message) => message.role !== "system");
  const place = firstSpoken < 0 ? prompt.length : firstSpoken;
  const last = prompt[place - 1];
  // Some models take only one system message, but one that is marked for caching must not change.
  if (last?.role === "system" && !last.providerOptions) {
    return prompt.with(place - 1, { role: "system", content: `${last.content}\n\n${block}` });
  }
  return prompt.toSpliced(place, 0, { role: "system", content: block });
}

interface Spoken {
  role: string;
  content: readonly (Reply[number] | Exclude<Prompt[number]["content"], string>[number])[];
}

/** What no earlier call has handed over, after the tool calls that it may answer. */
function unanswered(prompt: Prompt): Spoken[] {
  const lastReply = prompt.findLastIndex((message) => message.role === "assistant");
  return prompt.slice(Math.max(lastReply, 0)).flatMap((message): Spoken[] => {
    if (message.role === "system") return [];
    if (message.role !== "assistant") return [message];
    return [
      { role: "assistant", content: message.content.filter((it) => it.type === "tool-call") },
    ];
  });
}

/** Words, calls and results. Files and reasoning are not kept, so they are not sent. */
function toSend({ role, content }: Spoken): Message[] {
  const parts = content.flatMap((part): { type: string; [name: string]: unknown }[] => {
    if (part.type === "text") return part.text ? [{ type: "text", text: clipped(part.text) }] : [];
    if (part.type !== "tool-call" && part.type !== "tool-result") return [];
    const call = { type: part.type, toolCallId: part.toolCallId, toolName: part.toolName };
    if (part.type === "tool-call") return [{ ...call, input: part.input }];
    if ("result" in part) {
      return part.preliminary
        ? []
        : [{ ...call, result: clipped(part.result), isError: part.isError }];
    }
    const { output } = part;
    if (output.type === "execution-denied") return [{ ...call, output }];
    const value = output.type === "content" ? wordsOf(output.value) : output.value;
    return [{ ...call, output: { type: output.type, value: clipped(value) } }];
  });
  return parts.length ? [{ role, content: parts }] : [];
}

function wordsOf(parts: { type: string; text?: string }[]): string {
  return parts.flatMap((part) => part.text ?? []).join("\n");
}

function clipped(value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value ?? null);
  const room = new Uint8Array(Math.min(text.length * 3, LONGEST_TEXT_BYTES));
  return text.slice(0, new TextEncoder().encodeInto(text, room).read);
}
