import { Attachments } from "./documents.js";
import { NotFoundError } from "./errors.js";
import { Recall } from "./recall.js";
import type { Identity, Options, Schemas } from "./routes.js";
import { Notes, Profile } from "./stores.js";

/** In memoryhub's own form, or as a framework holds it. */
export type Message =
  Schemas["MessageIn"] | { role: string; content?: unknown; parts?: unknown } | { type: string };

/** One person as one agent knows them. It reaches every store, and nobody else's memory. */
export class User extends Recall {
  get notes() {
    return new Notes(this.place);
  }

  get profile() {
    return new Profile(this.place);
  }

  get attachments() {
    return new Attachments(this.place);
  }

  /** Hand over what was said. It is stored at once, and learned from in the background. */
  addMessages(
    messages: readonly Message[],
    options: Options<"POST /agents/{slug}/messages", "messages">,
  ) {
    const fields = { ...options, messages: messages as Schemas["MessageIn"][] };
    return this.call("POST /agents/{slug}/messages", fields);
  }

  /** A thumbs-down with a comment has the thread reviewed at once. */
  feedback(rating: "up" | "down", options: Options<"POST /agents/{slug}/feedback", "rating">) {
    return this.call("POST /agents/{slug}/feedback", { ...options, rating });
  }

  /** Look for a lesson now, without waiting for the thread to go idle. */
  review(options: Options<"POST /agents/{slug}/review"> = {}) {
    return this.call("POST /agents/{slug}/review", options);
  }

  /** What worked before for the error in a failed call's output. */
  fixes(output: string, options?: Options<"POST /agents/{slug}/fixes", "output">) {
    return this.call("POST /agents/{slug}/fixes", { ...options, output });
  }

  threads() {
    return this.rows("GET /agents/{slug}/threads", {});
  }

  async messages(thread: string) {
    const route = "GET /agents/{slug}/threads/{thread_id}/messages";
    const fields = { thread_id: await this.threadId(thread) };
    const messages = [];
    for await (const message of this.withoutUser.rows(route, fields)) messages.push(message);
    return messages;
  }

  async forgetThread(thread: string) {
    const fields = { thread_id: await this.threadId(thread) };
    return this.call("DELETE /agents/{slug}/threads/{thread_id}", fields);
  }

  /** Learn nothing more until `resume`. What is known is still served. */
  pause() {
    return this.call("POST /agents/{slug}/pause", {});
  }

  resume() {
    return this.call("POST /agents/{slug}/resume", {});
  }

  /** Share one memory with another identity of this person, under the same subscriber. */
  async link(user: string, { channel }: Pick<Identity, "channel"> = {}) {
    const own = this.place.identity;
    // On the web channel, a user who is given no subscriber is one.
    const subscriber = own?.subscriber ?? (own?.channel === "web" ? own.user : undefined);
    const also = { user, channel, subscriber };
    return (await this.call("POST /agents/{slug}/identities", { also })).identities;
  }

  /** Part that identity from this one. Each keeps what came through it. */
  async unlink(user: string, { channel }: Pick<Identity, "channel"> = {}) {
    const fields = { also: user, also_channel: channel };
    return (await this.call("DELETE /agents/{slug}/identities", fields)).identities;
  }

  /** This one and those that are linked to it. */
  async identities() {
    return (await this.call("GET /agents/{slug}/identities", {})).identities;
  }

  /** Everything that is kept about this user, as JSON Lines. */
  export() {
    return this.call("GET /agents/{slug}/export", {});
  }

  /** Erase this user for good. The turn under way in `asked_in_thread` is not recorded. */
  forget(options: Options<"POST /agents/{slug}/forget"> = {}) {
    return this.call("POST /agents/{slug}/forget", options);
  }

  private async threadId(name: string) {
    for await (const { thread, id } of this.threads()) if (thread === name) return id;
    throw new NotFoundError("This user has no such thread.", { code: "not_found" });
  }
}
