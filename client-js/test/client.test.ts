import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import * as client from "memoryhub-client";

const { AGENT = "", MANAGEMENT_KEY, MEMORYHUB_API_KEY = "" } = process.env;
const hub = new client.Memoryhub();
const manager = new client.Memoryhub({ key: MANAGEMENT_KEY });
const agent = hub.agent(AGENT);

async function all<T>(rows: AsyncIterable<T>) {
  const found = [];
  for await (const row of rows) found.push(row);
  return found;
}

test("a turn is recalled in another thread, exported and forgotten", async () => {
  const ada = agent.user("ada & bo/..?");
  const turn = await ada.addMessages([{ role: "user", content: "I live in Oslo." }], {
    thread: "a",
  });

  assert.equal((await ada.wait(turn))?.status, "done");
  assert.match((await ada.context("Where do I live?", { thread: "b" })).text, /Oslo/);
  assert.equal((await ada.messages("a"))[0].content, "I live in Oslo.");
  assert.match(await (await ada.export()).text(), /Oslo/);
  assert.equal((await ada.forgetThread("a")).erased.messages, 1);
  await ada.forget();
  assert.deepEqual(await ada.search("Oslo"), []);
});

test("a fix is found by its error", async () => {
  const dev = agent.user("dev");
  await dev.notes.add("On ld: cannot find -lpq, install libpq-dev.", { kind: "recovery" });

  assert.match((await dev.fixes("ld: cannot find -lpq")).text, /libpq-dev/);
});

test("a handle reaches nobody else's memory", async () => {
  const [bo, cy] = [agent.user("bo"), agent.user("bo", { channel: "slack" })];
  const note = await bo.notes.add("Likes tea.");
  const file = await bo.attachments.upload(new File(["{}"], "é.json"), { thread: "a" });

  await assert.rejects(cy.notes.get(note.id), client.NotFoundError);
  await assert.rejects(cy.knowledge.download(file.id), client.NotFoundError);
  // @ts-expect-error A handle takes no other user.
  await assert.rejects(cy.search("tea", { user: "bo" }), TypeError);
  await assert.rejects(bo.notes.forget(".."), { code: "invalid", field: "note_id" });
  assert.throws(() => agent.user(undefined as never), TypeError);
  assert.equal(await (await bo.attachments.download(file.id)).text(), "{}");
  assert.equal(await bo.attachments.delete(file.id), undefined);
});

test("linked identities share memory until they are parted", async () => {
  const [fay, onSlack] = [agent.user("fay"), agent.user("U1", { channel: "slack" })];
  await fay.notes.add("Likes tea.");

  assert.equal((await fay.link("U1", { channel: "slack" })).length, 2);
  assert.equal((await onSlack.search("tea"))[0].text, "Likes tea.");
  await fay.unlink("U1", { channel: "slack" });
  assert.deepEqual([(await onSlack.identities()).length, await onSlack.search("tea")], [1, []]);
});

test("lists go through their pages, and keys may hold any character", async () => {
  await manager.createTeam(AGENT, { kind: "fleet", members: [{ agent: AGENT }] });
  const fleet = agent.user("di").fleet(AGENT);
  await fleet.putMany(["a", "b"].map((key) => ({ key, content: "As agreed." })));
  await fleet.put("c/d?e+f", "As agreed.");

  assert.equal((await all(fleet.list({ limit: 2 }))).length, 3);
  assert.equal((await fleet.get("c/d?e+f")).version, 1);
  assert.equal((await all(agent.user("di").teams()))[0].slug, AGENT);
  await assert.rejects(fleet.forget("a", { version: 7 }), client.ConflictError);
});

test("a user's handle reaches the profile, knowledge and tools", async () => {
  await manager.agent(AGENT).setSchema([{ name: "city", type: "text" }]);
  const { key } = await manager.agent(AGENT).createKey("pinned", { user: "ed" });
  const ed = agent.user("ed");
  await ed.profile.update({ city: "Cork" });
  await ed.wait(await ed.knowledge.upload(new File(["Refunds take nine days."], "refunds.md")));

  const pinned = new client.Memoryhub({ key }).agent(AGENT).pinnedUser();
  assert.deepEqual((await pinned.profile.get()).values, { city: "Cork" });
  assert.equal((await all(ed.knowledge.list()))[0].status, "ready");
  assert.match(JSON.stringify(await ed.callTool("search_knowledge", { query: "refunds" })), /nine/);
});

test("what the types refuse, the server names", async () => {
  const refusal = { name: "InvalidRequestError", status: 400, field: "budget" };
  // @ts-expect-error The field is budget_tokens.
  await assert.rejects(agent.context("", { budget: 9 }), refusal);
  // @ts-expect-error The route needs a slug.
  await assert.rejects(hub.request("GET /agents/{slug}/users", {}), { field: "slug" });
});

test("the key is not printed, and a blank one does not fall back to the environment", () => {
  assert.ok(!inspect(agent.user("ada"), { depth: null }).includes(MEMORYHUB_API_KEY));
  assert.throws(() => new client.Memoryhub({ key: "" }), client.AuthenticationError);
});
