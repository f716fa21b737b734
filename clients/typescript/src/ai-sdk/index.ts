import type {
  JSONSchema7,
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4Middleware,
} from "@ai-sdk/provider";
import { jsonSchema, tool, wrapLanguageModel, type Tool } from "ai";
import { Conversation, type ConversationOptions } from "../conversation.js";
import { Format, OriginKind, type Message } from "../generated/index.memcar.v1.js";
import { closeLoopsWithoutThinking, isClaude, placeBreakpoints } from "./anthropic.js";
import { fromMemcar } from "./from-memcar.js";
import { recorded, replyOf } from "./reply.js";
import { toMemcar } from "./to-memcar.js";

export type MemoryOptions = Omit<ConversationOptions, "format">;

/** The model with memory, and the tools with which it reads that memory. */
export async function withMemory(
  model: Parameters<typeof wrapLanguageModel>[0]["model"],
  options: MemoryOptions,
): Promise<{ model: LanguageModelV4; tools: Record<string, Tool> }> {
  return {
    model: wrapLanguageModel({ model, middleware: memoryMiddleware(options) }),
    tools: await memoryTools(options),
  };
}

/** Replaces each prompt with the one that memcar builds from it, and stores each reply. */
export function memoryMiddleware(options: MemoryOptions): LanguageModelV4Middleware {
  const conversation = new Conversation(options);
  const store = async (messages: Partial<Message>[]): Promise<void> => {
    // No abort signal: an aborted reply is stored too.
    if (messages.length > 0) await conversation.client.appendMessages({ scope: conversation.scope, messages });
  };
  return {
    specificationVersion: "v4",
    transformParams: ({ params, model }) => withPrompt(conversation, params, model),
    async wrapGenerate({ doGenerate }) {
      const result = await doGenerate();
      await store(replyOf(result.content, result.finishReason));
      return result;
    },
    async wrapStream({ doStream, params }) {
      const result = await doStream();
      return { ...result, stream: recorded(result.stream, store, params.abortSignal) };
    },
  };
}

/** memory_search and memory_expand. */
export async function memoryTools(options: MemoryOptions): Promise<Record<string, Tool>> {
  const conversation = new Conversation(options);
  const definitions = await conversation.tools<{ name: string; description: string; input_schema: JSONSchema7 }>(
    Format.ANTHROPIC,
  );
  const entries = definitions.map(({ name, description, input_schema }) => [
    name,
    tool({
      description,
      inputSchema: jsonSchema(input_schema),
      execute: (input, { abortSignal }) => conversation.callTool(name, input, { signal: abortSignal }),
      toModelOutput: ({ output }) => ({ type: output.isError ? "error-text" : "text", value: output.content }),
    }),
  ]);
  return Object.fromEntries(entries);
}

async function withPrompt(
  { client, request }: Conversation,
  params: LanguageModelV4CallOptions,
  model: LanguageModelV4,
): Promise<LanguageModelV4CallOptions> {
  const firstTurn = params.prompt.findIndex((message) => message.role !== "system");
  const system = firstTurn < 0 ? params.prompt : params.prompt.slice(0, firstTurn);
  const built = await client.buildPrompt(
    {
      model: model.modelId,
      maxOutputTokens: request.maxPromptTokens ? undefined : params.maxOutputTokens,
      ...request,
      ...(system.length > 0 && { system: system.map((message) => message.content).join("\n\n") }),
      messages: params.prompt.slice(system.length).flatMap(toMemcar),
      tools: params.tools?.map((definition) => JSON.stringify(definition)),
      wholeHistory: true,
    },
    { signal: params.abortSignal },
  );
  // One entry for each of memcar's messages. The caller's system messages stay as they are, with their options.
  const shown = fromMemcar(built).map((message, at) =>
    built.origins[at].kind === OriginKind.SYSTEM && system.length > 0 ? system.map((it) => ({ ...it })) : [message],
  );
  if (isClaude(model)) {
    closeLoopsWithoutThinking(shown, built, params);
    placeBreakpoints(shown, built, params);
  }
  return { ...params, prompt: shown.flat() };
}
