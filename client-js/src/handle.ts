import type { Answer, Identity, Options, Route, Row } from "./routes.js";
import type { CallOptions, Transport } from "./transport.js";

const IDENTITY = ["user", "channel", "subscriber"];

export interface Place {
  transport: Transport;
  /** The parameters of the path that the handle stands for. */
  path?: { slug: string } | { team_slug: string };
  identity?: Identity;
}

/** A place in the API, and whose memory is meant there. Making one sends nothing. */
export class Handle {
  constructor(protected readonly place: Place) {}

  /** The same handle with another timeout, number of retries or abort signal. */
  withOptions(options: CallOptions): this {
    const place = { ...this.place, transport: this.place.transport.with(options) };
    return Object.assign(Object.create(this) as this, { place });
  }

  protected async call<R extends Route>(route: R, fields: Options<R>): Promise<Answer<R>> {
    const { transport, path, identity } = this.place;
    const named = identity && IDENTITY.find((name) => name in fields);
    if (named) throw new TypeError(`This handle is bound to one user, and takes no '${named}'.`);
    return (await transport.send(route, { ...fields, ...path, ...identity })) as Answer<R>;
  }

  /** Fetches each page when it is reached. */
  protected async *rows<R extends Route>(route: R, fields: Options<R>): AsyncGenerator<Row<R>> {
    let next: Options<R> | null = fields;
    while (next) {
      const page = (await this.call(route, next)) as { results: Row<R>[]; next_cursor: unknown };
      yield* page.results;
      next = page.next_cursor ? { ...fields, cursor: page.next_cursor } : null;
    }
  }

  /** For the agent's routes that take no user. */
  protected get withoutUser(): this {
    const place = { ...this.place, identity: undefined };
    return Object.assign(Object.create(this) as this, { place });
  }
}
