import { Recall } from "./recall.js";
import type { Fields, Identity, Options, Schemas } from "./routes.js";
import { User } from "./users.js";

export class Agent extends Recall {
  /** The handle of the person whom you call `user`. */
  user(user: string, { channel, subscriber }: Omit<Identity, "user"> = {}) {
    if (typeof user !== "string" || !user.trim()) {
      throw new TypeError("A user's id must be a string that is not blank.");
    }
    return new User({ ...this.place, identity: { user, channel, subscriber } });
  }

  /** The handle of the person to whom the key is pinned. */
  pinnedUser() {
    return new User(this.place);
  }

  users(filters: Omit<Fields<"GET /agents/{slug}/users">, "slug"> = {}) {
    return this.rows("GET /agents/{slug}/users", filters);
  }

  settings() {
    return this.call("GET /agents/{slug}", {});
  }

  /** Change settings. `retention_days: null` means unlimited. */
  update(settings: Options<"PATCH /agents/{slug}">) {
    return this.call("PATCH /agents/{slug}", settings);
  }

  /** An agent key, shown only once. A `user` pins it to that person. */
  createKey(name: string, options?: Omit<Schemas["AgentKeyIn"], "name">) {
    return this.call("POST /agents/{slug}/keys", { ...options, name });
  }

  schema() {
    return this.call("GET /agents/{slug}/schema", {});
  }

  /** Replace the schema of profiles. */
  setSchema(
    fields: Schemas["FieldIn"][],
    options?: Options<"PUT /agents/{slug}/schema", "fields">,
  ) {
    return this.call("PUT /agents/{slug}/schema", { ...options, fields });
  }
}
