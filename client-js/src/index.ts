/** The TypeScript client of memoryhub. Start with `new Memoryhub()`. */

export type { Agent } from "./agents.js";
export * from "./errors.js";
export type { Answer, Fields, Identity, Route, Schemas } from "./routes.js";
export type { CallOptions, ClientOptions } from "./transport.js";
export type { Message, User } from "./users.js";
export { Memoryhub } from "./workspaces.js";
