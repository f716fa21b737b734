import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, isStepCount, streamText, tool, ToolLoopAgent, type ModelMessage } from "ai";
import { EpochCause, Memcar, Role } from "memcar";
import { withMemory } from "memcar/ai-sdk";
import { z } from "zod";
import { MockModel, Sidecar } from "./servers.js";

const [sidecar, mock] = await Promise.all([new Sidecar().start(), MockModel.start()]);
const client = new Memcar({ address: sidecar.address });
after(() => Promise.all([client.close(), mock.stop(), sidecar.remove()]));

const settings = { baseURL: `${mock.url}/v1`, apiKey: "unused" };
const models = {
  anthropic: createAnthropic(settings)("claude-sonnet-4-5"),
  chat: createOpenAI(settings).chat("gpt-4o"),
  responses: createOpenAI(settings).responses("gpt-4o"),
};
const providerOptions = { anthropic: { thinking: { type: "enabled", budgetTokens: 1024 } }, openai: { store: false } };
const logLine = (at: number) => `${at} INFO worker ${at % 7} packed crate ${at * 37} for the depot`;
const readLog = tool({
  inputSchema: z.object({ lines: z.number() }),
  execute: ({ lines }) => Array.from({ length: lines }, (_, at) => logLine(at + 1)).join("\n"),
});
const rounds = Array.from({ length: 20 }, (_, at) => ({
  calls: [{ name: "readLog", arguments: { lines: 20 + at } }],
}));

/** An agent with memory, and a function that takes one turn with it. */
async function agent(
  model: keyof typeof models,
  user: string,
  session: string,
  keepsHistory: boolean,
  streams: boolean,
) {
  const memory = await withMemory(models[model], { user, session, budget: 4000, client });
  const tools = { readLog, ...memory.tools };
  const runner = new ToolLoopAgent({
    model: memory.model,
    tools,
    instructions: "Be brief.",
    providerOptions,
    stopWhen: isStepCount(40),
  });
  const history: ModelMessage[] = [];
  return async (content: string) => {
    history.push({ role: "user", content });
    const messages = keepsHistory ? [...history] : history.slice(-1);
    const result = await (streams ? runner.stream({ messages }) : runner.generate({ messages }));
    history.push(...(await result.responseMessages));
    return result.text;
  };
}

async function stored(userId: string, sessionId: string) {
  return (await client.listMessages({ scope: { userId, sessionId }, includeAbandoned: true, pageSize: 1000 })).messages;
}

async function hasCompacted(userId: string, sessionId: string) {
  const { compactions } = await client.listCompactions({ scope: { userId, sessionId } });
  return compactions.some((it) => it.cause === EpochCause.COMPACTION);
}

for (const model of ["anthropic", "chat", "responses"] as const) {
  describe(model, () => {
    for (const [keepsHistory, streams] of [
      [true, false],
      [false, true],
    ]) {
      test(`an agent remembers, ${keepsHistory ? "with its own history" : "streaming, with no history"}`, async () => {
        const user = `${model}-${keepsHistory}`;
        const say = await agent(model, user, "monday", keepsHistory, streams);
        await mock.script({ text: "Noted." });
        assert.equal(await say("I am allergic to peanuts."), "Noted.");

        await mock.script(
          {
            text: "Reading.",
            calls: [
              { name: "readLog", arguments: { lines: 3000 } },
              { name: "readLog", arguments: { lines: 1 } },
            ],
          },
          { calls: [{ name: "memory_expand", arguments: { handle: "$HANDLE", lines: "1500-1501" } }] },
          { text: "Found it." },
        );
        assert.equal(await say("What happened halfway through?"), "Found it.");
        const [first, condensed, expanded] = await mock.bodies();
        assert.match(first, /Noted\./);
        assert.ok(condensed.length < 16_000 && !condensed.includes(logLine(1500)), condensed);
        assert.ok(expanded.includes(logLine(1500)), expanded);
        if (model === "anthropic") assert.match(expanded, /"signature":.*"cache_control":/);

        await mock.script();
        const turns = 12;
        for (let turn = 0; turn < turns; turn++)
          await say(`Day ${turn}. ${"The harbour was calm and the ferry ran on time. ".repeat(30)}`);
        assert.equal(await hasCompacted(user, "monday"), true);
        assert.match((await mock.bodies())[turns - 1], /<memcar-memory>/);

        await sidecar.stop();
        await mock.script({ text: "Still here." });
        assert.equal((await Promise.all([say("Are you there?"), sidecar.start()]))[0], "Still here.");
        assert.match((await mock.bodies())[0], /Day 11\./);
        assert.equal((await stored(user, "monday")).length, 2 + 7 + 2 * turns + 2);

        await client.waitUntilIdle({ scope: { userId: user } });
        await mock.script(
          { calls: [{ name: "memory_search", arguments: { query: "harbour ferry" } }] },
          { text: "Fruit." },
        );
        await (
          await agent(model, user, "tuesday", keepsHistory, streams)
        )("Suggest a snack.");
        const [opening, searched] = await mock.bodies();
        assert.match(opening, /peanuts/);
        assert.doesNotMatch(opening, /ferry ran on time/);
        assert.match(searched, /ferry ran on time/);
      });
    }

    test("a tool loop goes on through a compaction", async () => {
      await mock.script(...rounds, { text: "Done." });
      assert.equal(await (await agent(model, model, "loop", true, false))("Read all the logs."), "Done.");
      assert.equal((await mock.bodies()).length, 21);
      assert.ok(await hasCompacted(model, "loop"));
    });

    test("a stream that breaks off is stored as interrupted, and its half call is never shown", async () => {
      const say = await agent(model, model, "cut", false, true);
      const memory = await withMemory(models[model], { user: model, session: "cut", budget: 4000, client });
      await mock.script({ text: "Let me look.", calls: [{ name: "readLog", arguments: { lines: 5 } }], cut: true });
      await streamText({
        model: memory.model,
        tools: { readLog },
        prompt: "Read it.",
        providerOptions,
        onError() {},
      }).consumeStream();
      const reply = (await stored(model, "cut")).at(-1);
      assert.deepEqual([reply?.role, reply?.content, reply?.interrupted], [Role.ASSISTANT, "Let me look.", true]);

      await mock.script();
      await say("Go on.");
      const [body] = await mock.bodies();
      assert.match(body, /Let me look\.\\n\[interrupted\]/);
      assert.doesNotMatch(body, /"call_\d/);
    });
  });
}

test("a tool loop under the SDK's own reasoning setting goes on through a compaction", async () => {
  await mock.script(...rounds, { text: "Done." });
  const { model } = await withMemory(models.anthropic, { user: "reasoning", session: "loop", budget: 4000, client });
  await generateText({
    model,
    tools: { readLog },
    prompt: "Read all the logs.",
    reasoning: "low",
    stopWhen: isStepCount(40),
  });
  assert.match((await mock.bodies())[20], /You called readLog/);
});
