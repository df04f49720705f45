/** An agent's knowledge and a user's attachments. */

import { Handle } from "./handle.js";
import type { Options } from "./routes.js";

/** A call by id names the handle's user, since an id may be another user's attachment. */
export class Documents extends Handle {
  get(id: string) {
    return this.call("GET /agents/{slug}/documents/{document_id}", { document_id: id });
  }

  /** What was read from the file. */
  async text(id: string) {
    const route = "GET /agents/{slug}/documents/{document_id}/text";
    return (await this.call(route, { document_id: id })).text;
  }

  download(id: string) {
    return this.call("GET /agents/{slug}/documents/{document_id}/file", { document_id: id });
  }

  delete(id: string) {
    return this.call("DELETE /agents/{slug}/documents/{document_id}", { document_id: id });
  }
}

export class Knowledge extends Documents {
  /** For the agent's users, and anonymous visitors if `public`. `wait` for it to be parsed. */
  upload(file: File, options?: Options<"POST /agents/{slug}/documents", "file">) {
    return this.withoutUser.call("POST /agents/{slug}/documents", { ...options, file });
  }

  update(id: string, changes: { public: boolean }) {
    const fields = { ...changes, document_id: id };
    return this.withoutUser.call("PATCH /agents/{slug}/documents/{document_id}", fields);
  }

  replace(
    id: string,
    file: File,
    options?: Options<"PUT /agents/{slug}/documents/{document_id}", "document_id" | "file">,
  ) {
    const fields = { ...options, document_id: id, file };
    return this.withoutUser.call("PUT /agents/{slug}/documents/{document_id}", fields);
  }

  list(filters: Options<"GET /agents/{slug}/documents"> = {}) {
    return this.withoutUser.rows("GET /agents/{slug}/documents", filters);
  }
}

export class Attachments extends Documents {
  /** For this user alone. `wait` for it to be parsed. */
  upload(file: File, options: Options<"POST /agents/{slug}/attachments", "file">) {
    return this.call("POST /agents/{slug}/attachments", { ...options, file });
  }

  list(filters: Options<"GET /agents/{slug}/attachments"> = {}) {
    return this.rows("GET /agents/{slug}/attachments", filters);
  }
}
