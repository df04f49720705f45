/** One user's notes and profile. */

import { Handle } from "./handle.js";
import type { Options } from "./routes.js";

export class Notes extends Handle {
  /** Searchable at once. The same key updates a note, and the same text confirms one. */
  add(text: string, options?: Options<"POST /agents/{slug}/notes", "text">) {
    return this.call("POST /agents/{slug}/notes", { ...options, text });
  }

  /** Active notes, newest first. */
  list(filters: Options<"GET /agents/{slug}/notes"> = {}) {
    return this.rows("GET /agents/{slug}/notes", filters);
  }

  /** A note with its history. */
  get(id: string) {
    return this.call("GET /agents/{slug}/notes/{note_id}", { note_id: id });
  }

  update(id: string, changes: Options<"PATCH /agents/{slug}/notes/{note_id}", "note_id">) {
    return this.call("PATCH /agents/{slug}/notes/{note_id}", { ...changes, note_id: id });
  }

  /** Stop serving a note. `reactivate` undoes it. */
  retire(id: string) {
    return this.call("POST /agents/{slug}/notes/{note_id}/retire", { note_id: id });
  }

  reactivate(id: string) {
    return this.call("POST /agents/{slug}/notes/{note_id}/reactivate", { note_id: id });
  }

  /** Erase the fact wherever it stands, for good. */
  forget(id: string, options?: Options<"DELETE /agents/{slug}/notes/{note_id}", "note_id">) {
    return this.call("DELETE /agents/{slug}/notes/{note_id}", { ...options, note_id: id });
  }
}

export class Profile extends Handle {
  get() {
    return this.call("GET /agents/{slug}/profile", {});
  }

  /** A value of null clears its field. Learning never overwrites what is set `by_user`. */
  update(
    values: Record<string, unknown>,
    options?: Options<"PATCH /agents/{slug}/profile", "values">,
  ) {
    return this.call("PATCH /agents/{slug}/profile", { ...options, values });
  }

  history(filters: Options<"GET /agents/{slug}/profile/history"> = {}) {
    return this.rows("GET /agents/{slug}/profile/history", filters);
  }

  /** A readable summary of the latest changes. */
  async adaptations() {
    return (await this.call("GET /agents/{slug}/profile/adaptations", {})).text;
  }

  /** Erase a field's value and history. */
  forget(field: string) {
    return this.call("DELETE /agents/{slug}/profile/fields/{name}", { name: field });
  }
}
