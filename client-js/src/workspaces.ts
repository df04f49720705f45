import { Agent } from "./agents.js";
import type { Answer, Fields, Options, Route } from "./routes.js";
import { SharedAccess } from "./shared.js";
import { type ClientOptions, Transport } from "./transport.js";

/** Reads MEMORYHUB_URL and MEMORYHUB_API_KEY by default. Keep it on your server, with its key. */
export class Memoryhub extends SharedAccess {
  constructor(options: ClientOptions = {}) {
    super({ transport: new Transport(options) });
  }

  agent(slug: string) {
    return new Agent({ ...this.place, path: { slug } });
  }

  agents() {
    return this.rows("GET /agents", {});
  }

  createAgent(slug: string, settings?: Options<"POST /agents">) {
    return this.request("POST /agents", { ...settings, slug });
  }

  createTeam(slug: string, options?: Options<"POST /teams">) {
    return this.request("POST /teams", { ...options, slug });
  }

  /** Newest first. */
  receipts(filters: Options<"GET /receipts"> = {}) {
    return this.rows("GET /receipts", filters);
  }

  /** Bring back what a message was read as asking to forget, until its `final_at`. */
  undoErasure(receiptId: string) {
    return this.call("POST /receipts/{receipt_id}/undo", { receipt_id: receiptId });
  }

  /** Any route under /api/v1, with the same retries and errors. */
  async request<R extends Route>(route: R, fields: Fields<R>): Promise<Answer<R>> {
    return (await this.place.transport.send(route, fields as Record<string, unknown>)) as Answer<R>;
  }
}
