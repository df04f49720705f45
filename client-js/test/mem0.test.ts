/** mem0's own npm client, with only its host and key changed. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { MemoryClient } from "mem0ai";
import { Memoryhub } from "memoryhub-client";

const { MEMORYHUB_API_KEY = "", MEMORYHUB_URL } = process.env;
const memory = new MemoryClient({ apiKey: MEMORYHUB_API_KEY, host: MEMORYHUB_URL });

async function listed(userId: string) {
  return (await memory.getAll({ filters: { user_id: userId } })).results;
}

async function store(userId: string, ...texts: string[]) {
  const messages = texts.map((content) => ({ role: "user" as const, content }));
  await memory.add(messages, { userId, infer: false });
  return listed(userId);
}

test("what is added is learned and found", async () => {
  const added = await memory.add([{ role: "user", content: "I live in Oslo." }], { userId: "ada" });
  await new Memoryhub().wait((added as unknown as { eventId: string }).eventId);

  const found = await memory.search("Where do I live?", { filters: { user_id: "ada" }, topK: 1 });
  assert.match(found.results[0].memory ?? "", /Oslo/);
});

test("a memory is updated, has a history and is deleted", async () => {
  const [{ id }] = await store("bo", "Has a Pixel 8.");

  await memory.update(id, { text: "Has a Pixel 9." });
  assert.equal((await memory.get(id)).memory, "Has a Pixel 9.");
  assert.equal((await memory.history(id)).length, 2);
  await memory.delete(id);
  assert.deepEqual(await listed("bo"), []);
});

test("batches and whole users", async () => {
  const [one, other] = await store("cy", "Likes tea.", "Owns a canoe.");
  await store("di", "Plays chess.");

  await memory.batchUpdate([{ memoryId: one.id, text: "Keeps bees." }]);
  await memory.batchDelete([other.id]);
  assert.deepEqual(
    (await listed("cy")).map((each) => each.memory),
    ["Keeps bees."],
  );
  assert.ok((await memory.users()).results.some((user) => user.name === "cy"));
  await memory.deleteAll({ userId: "cy" });
  await memory.deleteUsers({ userId: "di" });
  assert.deepEqual([await listed("cy"), await listed("di")], [[], []]);
});
