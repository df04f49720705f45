/** Types read from the server's OpenAPI schema, from which the build generates `schema.ts`. */

import type { components, paths } from "./schema.js";

export type Schemas = components["schemas"];

type Method = "get" | "post" | "put" | "patch" | "delete";

type Operations = {
  [Path in keyof paths]: Path extends `/api/v1${infer Short}`
    ? {
        [M in Method]: paths[Path][M] extends undefined
          ? never
          : { route: `${Uppercase<M>} ${Short}`; operation: paths[Path][M] };
      }[Method]
    : never;
}[keyof paths];

type ByRoute = { [Each in Operations as Each["route"]]: Each["operation"] };

/** A method and a path under `/api/v1`, such as `"POST /agents/{slug}/context"`. */
export type Route = keyof ByRoute;

type Part<T, Name> = Name extends keyof T
  ? [NonNullable<T[Name]>] extends [never]
    ? unknown
    : NonNullable<T[Name]>
  : unknown;

type Body<Content> = Content extends { "application/json": infer Json }
  ? Json
  : Content extends { "multipart/form-data": infer Form }
    ? Omit<Form, "file"> & { file: File }
    : unknown;

/** What a route takes: the parameters of its path, and its query or its body. */
export type Fields<R extends Route> = Part<Part<ByRoute[R], "parameters">, "path"> &
  Part<Part<ByRoute[R], "parameters">, "query"> &
  Body<Part<Part<ByRoute[R], "requestBody">, "content">>;

type Success<Responses> = Responses[keyof Responses & (200 | 201 | 202 | 204)];

type Content<Response> = Response extends { content: { "application/json": infer Json } }
  ? Json
  : Response extends { content: object }
    ? Blob
    : undefined;

/** What a route answers. A file is a `Blob`. */
export type Answer<R extends Route> = Content<Success<Part<ByRoute[R], "responses">>>;

/** The rows of a paged route. */
export type Row<R extends Route> = Answer<R> extends { results: (infer Each)[] } ? Each : never;

export type Identity = Schemas["IdentityIn"] & { user: string };

/** What is left to say once a handle has given its own fields, and a method the `Given` ones. */
export type Options<R extends Route, Given extends string = never> = Omit<
  Fields<R>,
  "slug" | "team_slug" | keyof Identity | Given
>;
