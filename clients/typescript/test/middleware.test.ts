import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { LanguageModelV4Prompt, LanguageModelV4StreamPart } from "@ai-sdk/provider";
import { streamText, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { Memcar } from "memcar";
import { memoryMiddleware } from "memcar/ai-sdk";
import { Sidecar } from "./servers.js";

const sidecar = await new Sidecar().start();
const client = new Memcar({ address: sidecar.address });
after(() => Promise.all([client.close(), sidecar.remove()]));

const middleware = (session: string) => memoryMiddleware({ user: session, session, budget: 30_000, client });
const user = (text: string) => ({ role: "user" as const, content: [{ type: "text" as const, text }] });
const assistant = (text: string) => ({ ...user(text), role: "assistant" as const });
const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

async function transformed(session: string, prompt: LanguageModelV4Prompt, provider = "other") {
  const model = new MockLanguageModelV4({ provider });
  return (await middleware(session).transformParams!({ type: "generate", params: { prompt }, model })).prompt;
}

test("a prompt comes back with its reasoning, files, options and order", async () => {
  const providerOptions = { some: { signature: "c2ln" } };
  const image = { type: "file", mediaType: "image/png", data: { type: "data", data: "AQID" } } as const;
  const url = new URL("https://example.com/a.pdf");
  const call = (toolCallId: string) => ({
    type: "tool-call" as const,
    toolCallId,
    toolName: "look",
    input: { at: toolCallId },
  });
  const result = { type: "tool-result", toolName: "look" } as const;
  const prompt: LanguageModelV4Prompt = [
    { role: "system", content: "One.", providerOptions },
    { role: "system", content: "Two." },
    {
      role: "user",
      content: [
        { type: "text", text: "看 🙂" },
        image,
        { type: "text", text: "and", providerOptions },
        { type: "file", mediaType: "application/pdf", filename: "a.pdf", data: { type: "url", url } },
      ],
      providerOptions,
    },
    {
      role: "assistant",
      content: [
        { type: "reasoning", text: "Hm.", providerOptions },
        { ...call("theirs"), providerExecuted: true },
        { ...result, toolCallId: "theirs", output: { type: "json", value: [1] } },
        { ...call("a"), providerOptions },
        { type: "text", text: "And:" },
        call("b"),
        call("c"),
      ],
    },
    {
      role: "tool",
      content: [{ ...result, toolCallId: "a", output: { type: "json", value: { n: 1 } }, providerOptions }],
    },
    { role: "tool", content: [{ ...result, toolCallId: "b", output: { type: "error-text", value: "No." } }] },
    {
      role: "tool",
      content: [
        { ...result, toolCallId: "c", output: { type: "content", value: [image, { type: "text", text: "Seen." }] } },
      ],
    },
  ];
  const shown = await transformed("whole", prompt);
  assert.deepEqual(plain(shown), plain(prompt));
  assert.ok((shown[2].content[3] as { data: { url: unknown } }).data.url instanceof URL);

  const bytes = await transformed("bytes", [
    { role: "user", content: [{ ...image, data: { type: "data", data: Uint8Array.of(1, 2, 3) } }] },
  ]);
  assert.deepEqual(bytes[0].content, [image]);
});

test("an edited turn replaces the one before", async () => {
  await transformed("edit", [user("Hello."), assistant("Hi."), user("Tea?"), assistant("Yes."), user("Milk?")]);
  const edited = [user("Hello."), assistant("Hi."), user("Coffee?")];
  assert.deepEqual(plain(await transformed("edit", edited)), edited);
});

test("Claude's cache is marked at the system text, the end of the last prompt and the end", async () => {
  const marked = (prompt: LanguageModelV4Prompt) =>
    prompt.flatMap((it, at) => (it.providerOptions?.anthropic?.cacheControl ? [at] : []));
  const prompt: LanguageModelV4Prompt = [{ role: "system", content: "Be brief." }, user("Hello.")];
  assert.deepEqual(marked(await transformed("cache", prompt, "anthropic.messages")), [0, 1]);
  prompt.push(assistant("Hi."), user("Tea?"));
  assert.deepEqual(marked(await transformed("cache", prompt, "anthropic.messages")), [0, 1, 3]);
  assert.deepEqual(marked(prompt), []);

  const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  const own = [0, 1, 2, 3, 4, 5].map((at) => ({ ...user(`Line ${at}.`), providerOptions }));
  assert.deepEqual(marked(await transformed("own", own, "anthropic.messages")), [2, 3, 4, 5]);
});

test("an aborted reply is stored as far as it came", async () => {
  const stream = new ReadableStream<LanguageModelV4StreamPart>({
    start(controller) {
      controller.enqueue({ type: "text-start", id: "0" });
      controller.enqueue({ type: "text-delta", id: "0", delta: "Once upon" });
    },
  });
  const model = wrapLanguageModel({
    model: new MockLanguageModelV4({ doStream: { stream } }),
    middleware: middleware("abort"),
  });
  const abort = new AbortController();
  await streamText({ model, prompt: "A story.", abortSignal: abort.signal }).textStream[Symbol.asyncIterator]().next();
  abort.abort();
  const scope = { userId: "abort", sessionId: "abort" };
  let messages;
  do ({ messages } = await client.listMessages({ scope }));
  while (messages.length < 2);
  assert.deepEqual([messages[1].content, messages[1].interrupted], ["Once upon", true]);
});
