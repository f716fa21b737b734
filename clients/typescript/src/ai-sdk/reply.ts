// The model's reply, whole or streamed, as a message to store.

import type {
  LanguageModelV4Content,
  LanguageModelV4FinishReason,
  LanguageModelV4Message,
  LanguageModelV4Reasoning,
  LanguageModelV4StreamPart,
  LanguageModelV4Text,
} from "@ai-sdk/provider";
import type { Message } from "../generated/memcar/v1/message.js";
import type { Piece } from "./layout.js";
import { parsed } from "./from-memcar.js";
import { toMemcar } from "./to-memcar.js";

/** A reply with no finish reason broke off. An empty one gives no message. */
export function replyOf(content: LanguageModelV4Content[], finish?: LanguageModelV4FinishReason): Partial<Message>[] {
  const pieces = content.flatMap(asPiece);
  if (pieces.length === 0) return [];
  // Providers give "other" with no reason of their own when a stream closes early.
  const interrupted =
    !finish || ["error", "interrupted"].includes(finish.unified) || (finish.unified === "other" && !finish.raw);
  return toMemcar({ role: "assistant", content: pieces } as LanguageModelV4Message).map((message) => ({
    ...message,
    interrupted,
  }));
}

function asPiece(part: LanguageModelV4Content): Piece[] {
  const { providerMetadata: providerOptions, ...rest } = part;
  switch (rest.type) {
    case "source":
    case "tool-approval-request":
      return [];
    case "text":
      return rest.text || providerOptions ? [{ type: "text", text: rest.text, providerOptions }] : [];
    case "tool-call":
      return [{ ...rest, input: rest.providerExecuted ? (parsed(rest.input) ?? {}) : rest.input, providerOptions }];
    case "tool-result": {
      const { type, toolCallId, toolName, result: value, isError, preliminary } = rest;
      const output =
        !isError && typeof value === "string"
          ? { type: "text" as const, value }
          : { type: isError ? ("error-json" as const) : ("json" as const), value };
      return preliminary ? [] : [{ type, toolCallId, toolName, output, providerOptions }];
    }
    default:
      return [{ ...rest, providerOptions }];
  }
}

/** Passes a stream on, and stores its reply once: before the reader learns of its end, or as it is aborted. */
export function recorded(
  stream: ReadableStream<LanguageModelV4StreamPart>,
  store: (messages: Partial<Message>[]) => Promise<void>,
  signal?: AbortSignal,
): ReadableStream<LanguageModelV4StreamPart> {
  const reader = stream.getReader();
  const reply = new StreamedReply();
  let stored: Promise<void> | undefined;
  const end = (finish?: LanguageModelV4FinishReason): Promise<void> => {
    signal?.removeEventListener("abort", endQuietly);
    return (stored ??= store(replyOf(reply.content, reply.hasFailed ? undefined : finish)));
  };
  // The stream's own failure is the one for the caller to see.
  const endQuietly = (): Promise<void> =>
    end().catch((error: unknown) => process.emitWarning(`an interrupted reply was not stored: ${error}`));
  signal?.addEventListener("abort", endQuietly);
  return new ReadableStream({
    async pull(controller) {
      const next = await reader.read().catch(async (error: unknown) => {
        await endQuietly();
        throw error;
      });
      if (next.done) {
        await end();
        return controller.close();
      }
      if (next.value.type === "finish") await end(next.value.finishReason);
      else reply.add(next.value);
      controller.enqueue(next.value);
    },
    async cancel(reason) {
      await Promise.all([endQuietly(), reader.cancel(reason)]);
    },
  });
}

class StreamedReply {
  readonly content: LanguageModelV4Content[] = [];
  hasFailed = false;
  readonly #open = new Map<string, LanguageModelV4Text | LanguageModelV4Reasoning>();

  add(part: LanguageModelV4StreamPart): void {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const type = part.type.startsWith("text") ? "text" : "reasoning";
        const key = `${type} ${part.id}`;
        let block = this.#open.get(key);
        if (!block || part.type.endsWith("start")) {
          block = { type, text: "" } as LanguageModelV4Text | LanguageModelV4Reasoning;
          this.#open.set(key, block);
          this.content.push(block);
        }
        if ("delta" in part) block.text += part.delta;
        block.providerMetadata = part.providerMetadata ?? block.providerMetadata;
        break;
      }
      case "tool-call":
      case "tool-result":
      case "file":
      case "reasoning-file":
      case "custom":
        this.content.push(part);
        break;
      case "error":
        this.hasFailed = true;
    }
  }
}
