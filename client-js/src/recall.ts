import { Knowledge } from "./documents.js";
import type { Options } from "./routes.js";
import { SharedAccess } from "./shared.js";

/** What an agent and a user both do. With no user, it covers only the shared stores. */
export class Recall extends SharedAccess {
  get knowledge() {
    return new Knowledge(this.place);
  }

  /** What to tell the model. Its `text` is ready for a system prompt. */
  context(query = "", options?: Options<"POST /agents/{slug}/context", "query">) {
    return this.call("POST /agents/{slug}/context", { ...options, query });
  }

  /** Best first. By default among notes, passages and messages. */
  async search(query: string, options?: Options<"POST /agents/{slug}/search", "query">) {
    return (await this.call("POST /agents/{slug}/search", { ...options, query })).results;
  }

  /** Turn the handles in a model's answer into links, and drop invented ones. */
  cite(answer: string, options?: Options<"POST /agents/{slug}/citations", "answer">) {
    return this.call("POST /agents/{slug}/citations", { ...options, answer });
  }

  /** Have the server's language model answer a question about the user, with citations. */
  ask(question: string, options?: Options<"POST /agents/{slug}/ask", "question">) {
    return this.call("POST /agents/{slug}/ask", { ...options, question });
  }

  /** Tool definitions to hand to a model, with a suggested system prompt. */
  tools(options: Options<"GET /agents/{slug}/tools"> = {}) {
    return this.call("GET /agents/{slug}/tools", options);
  }

  /** Run a model's tool call. Hand it the result, or on an error the error's `detail`. */
  callTool(
    name: string,
    input?: Options<"POST /agents/{slug}/tools/{name}">["arguments"],
    options?: Options<"POST /agents/{slug}/tools/{name}", "name" | "arguments">,
  ) {
    return this.call("POST /agents/{slug}/tools/{name}", { ...options, name, arguments: input });
  }
}
