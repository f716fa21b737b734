// What the client and the middleware add to a bare gRPC call, and what a whole history adds to a turn.
// Variants take turns, each in its own session with the same messages, so that a busy machine slows all alike.

import assert from "node:assert/strict";
import type { LanguageModelV4, LanguageModelV4Prompt } from "@ai-sdk/provider";
import { Client, credentials } from "@grpc/grpc-js";
import { wrapLanguageModel } from "ai";
import {
  AppendMessagesRequest,
  AppendMessagesResponse,
  BuildPromptRequest,
  BuildPromptResponse,
  Conversation,
  Format,
  Memcar,
  Role,
} from "memcar";
import { memoryMiddleware } from "memcar/ai-sdk";
import { Sidecar } from "./test/servers.js";

const [WARM_UP, ROUNDS, BUDGET, HISTORY, MODEL] = [20, 100, 4000, 1000, "gpt-4o"];

interface Said {
  role: "user" | "assistant";
  content: string;
}
/** Prepares a turn from the caller's messages. Only the function that it returns is timed. */
type Variant = (user: string, sent: Said[], isWhole: boolean) => () => Promise<unknown>;

const sidecar = await new Sidecar().start();
const client = new Memcar({ address: sidecar.address });
const bare = new Client(sidecar.address, credentials.createInsecure());

const reply: Said = {
  role: "assistant",
  content: "That crate left the depot this morning and should arrive by Friday.",
};
const question = (at: number): Said => ({
  role: "user",
  content: `Where is crate ${at}, and when will it reach the harbour?`,
});
const native = ({ role, content }: Said) => ({ role: role === "user" ? Role.USER : Role.ASSISTANT, content });
const scope = (userId: string) => ({ userId, sessionId: "s" });
const options = (user: string) => ({ user, session: "s", budget: BUDGET, client, request: { model: MODEL } });
const building = (user: string, wholeHistory: boolean) => ({
  scope: scope(user),
  maxPromptTokens: BUDGET,
  model: MODEL,
  wholeHistory,
});

function call<Request, Response>(
  name: string,
  codec: { encode(request: Request): { finish(): Uint8Array } },
  request: Request,
  decode: (bytes: Buffer) => Response,
) {
  const encode = (it: Request) => Buffer.from(codec.encode(it).finish());
  return new Promise<Response>((resolve, reject) =>
    bare.makeUnaryRequest(`/memcar.v1.MemoryService/${name}`, encode, decode, request, (error, response) =>
      error ? reject(error) : resolve(response!),
    ),
  );
}

function bareTurn(write: (sent: Said[]) => object): Variant {
  return (user, sent, isWhole) => {
    const build = BuildPromptRequest.fromPartial({ ...building(user, isWhole), ...write(sent) });
    const append = AppendMessagesRequest.fromPartial({ scope: scope(user), ...write([reply]) });
    return async () => {
      await call("BuildPrompt", BuildPromptRequest, build, BuildPromptResponse.decode);
      await call("AppendMessages", AppendMessagesRequest, append, AppendMessagesResponse.decode);
    };
  };
}

const instantModel = {
  specificationVersion: "v4",
  provider: "openai",
  modelId: MODEL,
  doGenerate: async () => ({ content: [{ type: "text", text: reply.content }], finishReason: { unified: "stop" } }),
} as unknown as LanguageModelV4;

const variants: Record<string, Variant> = {
  bare: bareTurn((sent) => ({ messages: sent.map(native) })),
  bareJson: bareTurn((sent) => ({ providerMessages: { format: Format.OPENAI_CHAT, json: JSON.stringify(sent) } })),
  client(user, sent, isWhole) {
    const request = { ...building(user, isWhole), messages: sent.map(native) };
    return async () => {
      await client.buildPrompt(request);
      await client.appendMessages({ scope: scope(user), messages: [native(reply)] });
    };
  },
  conversation(user, sent, wholeHistory) {
    const json = JSON.stringify(sent);
    return async () => {
      const chat = new Conversation(options(user));
      await chat.prompt(json, { wholeHistory });
      await chat.store(reply);
    };
  },
  middleware(user, sent) {
    const prompt: LanguageModelV4Prompt = sent.map(({ role, content }) => ({
      role,
      content: [{ type: "text", text: content }],
    }));
    return async () =>
      wrapLanguageModel({ model: instantModel, middleware: memoryMiddleware(options(user)) }).doGenerate({ prompt });
  },
};

const history = Array.from({ length: HISTORY }, (_, at) => (at % 2 ? reply : question(at)));
const runs = Object.keys(variants).flatMap((name) =>
  [false, true].map((isWhole) => ({ name, isWhole, user: `${name}-${isWhole}`, times: [] as number[] })),
);
try {
  for (const { user } of runs) {
    await client.appendMessages({ scope: scope(user), messages: history.map(native) });
    await client.waitUntilIdle({ scope: scope(user) });
  }
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    history.push(question(history.length));
    runs.push(runs.shift()!);
    for (const { name, isWhole, user, times } of runs) {
      const turn = variants[name](user, isWhole ? history : history.slice(-1), isWhole);
      const start = performance.now();
      await turn();
      if (round >= WARM_UP) times.push(performance.now() - start);
    }
    history.push(reply);
  }
  for (const { user } of runs) {
    const { sessions } = await client.listSessions({ scope: scope(user) });
    assert.equal(sessions[0].messageCount, history.length, `${user} stored another history`);
  }
} finally {
  bare.close();
  client.close();
  await sidecar.remove();
}

function median(name: string, isWhole: boolean): number {
  const { times } = runs.find((run) => run.name === name && run.isWhole === isWhole)!;
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}

const rounded = (value: number) => Number(value.toFixed(2));
console.table(
  Object.keys(variants).map((name) => ({
    variant: name,
    "last turn, ms": rounded(median(name, false)),
    "over bare": rounded(
      median(name, false) / median(["conversation", "bareJson"].includes(name) ? "bareJson" : "bare", false),
    ),
    "whole history, ms": rounded(median(name, true)),
    "over last turn": rounded(median(name, true) / median(name, false)),
  })),
);
