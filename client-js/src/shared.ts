/** What belongs to no user: teams, fleets, project context and jobs. */

import { JobFailedError, JobTimeoutError } from "./errors.js";
import { Handle } from "./handle.js";
import type { Options, Schemas } from "./routes.js";

const LONGEST_POLL_MS = 25_000; // under the idle timeout of common proxies

/** Of a team or a fleet. */
export class Entries extends Handle {
  /** A stale `version` throws `ConflictError`; 0 writes only a new key. */
  put(
    key: string,
    content: string,
    options?: Options<"PUT /teams/{team_slug}/entries/{key}", "key" | "content">,
  ) {
    return this.call("PUT /teams/{team_slug}/entries/{key}", { ...options, key, content });
  }

  /** All or none. */
  putMany(entries: Schemas["KeyedEntryIn"][]) {
    return this.call("POST /teams/{team_slug}/entries", { entries });
  }

  get(key: string) {
    return this.call("GET /teams/{team_slug}/entries/{key}", { key });
  }

  list(filters: Options<"GET /teams/{team_slug}/entries"> = {}) {
    return this.rows("GET /teams/{team_slug}/entries", filters);
  }

  forget(key: string, options?: Options<"DELETE /teams/{team_slug}/entries/{key}", "key">) {
    return this.call("DELETE /teams/{team_slug}/entries/{key}", { ...options, key });
  }
}

/** What every agent of the workspace is told. Changing it takes a management key. */
export class ProjectContext extends Handle {
  list() {
    return this.rows("GET /project-context", {});
  }

  add(text: string, options?: Options<"POST /project-context", "text">) {
    return this.call("POST /project-context", { ...options, text });
  }

  remove(id: string) {
    return this.call("DELETE /project-context/{statement_id}", { statement_id: id });
  }
}

/** What the client, an agent and a user all reach. */
export class SharedAccess extends Handle {
  team(slug: string) {
    return new Entries({ transport: this.place.transport, path: { team_slug: slug } });
  }

  fleet(slug: string) {
    return this.team(slug);
  }

  /** The teams and fleets that the key reaches. */
  teams(filters: Options<"GET /teams"> = {}) {
    return new SharedAccess({ transport: this.place.transport }).rows("GET /teams", filters);
  }

  get projectContext() {
    return new ProjectContext({ transport: this.place.transport });
  }

  /** The finished job of a turn, an upload or a job's id. Null if it started no job. */
  async wait(work: { job: string | null } | string, { timeoutMs = 120_000 } = {}) {
    const id = typeof work === "string" ? work : work.job;
    if (id === null) return null;
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const heldMs = Math.ceil(
        Math.min(Math.max(deadline - performance.now(), 0), LONGEST_POLL_MS),
      );
      const fields = { job_id: id, wait: heldMs / 1000 };
      const answer = await this.place.transport.send("GET /jobs/{job_id}", fields, heldMs);
      const job = answer as Schemas["JobOut"];
      if (job.status === "done") return job;
      if (job.status === "failed") throw new JobFailedError(job.error, { code: "job_failed" });
      if (performance.now() >= deadline) {
        const detail = `Job ${job.id} is still ${job.status} after ${timeoutMs} ms.`;
        throw new JobTimeoutError(detail, { code: "job_timeout" });
      }
    }
  }
}
