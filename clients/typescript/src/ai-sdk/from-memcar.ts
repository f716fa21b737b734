import type {
  JSONValue,
  LanguageModelV4Message,
  LanguageModelV4ToolResultOutput,
  SharedV4ProviderOptions,
} from "@ai-sdk/provider";
import { PartKind, Role, type BuildPromptResponse, type Message, type ToolCall } from "../generated/index.memcar.v1.js";
import { readLayout, readPiece, TEXT_SEPARATOR, type Layout, type Piece, type Slot } from "./layout.js";

/** One of the SDK's messages for each of the prompt's. */
export function fromMemcar({ messages }: BuildPromptResponse): LanguageModelV4Message[] {
  let calls: ToolCall[] = [];
  return messages.map((message) => {
    const layout = readLayout(message.parts);
    const { providerOptions } = layout;
    if (message.role === Role.SYSTEM) return { role: "system", content: message.content, providerOptions };
    if (message.role === Role.TOOL) {
      const { toolCallId } = message;
      const toolName = calls.find((call) => call.id === toolCallId)?.name ?? message.name;
      const content = [
        { type: "tool-result" as const, toolCallId, toolName, output: output(message, layout), ...layout.result },
      ];
      return { role: "tool", content, providerOptions };
    }
    if (message.role === Role.ASSISTANT) calls = message.toolCalls;
    const role = message.role === Role.ASSISTANT ? "assistant" : layout.isApproval ? "tool" : "user";
    return { role, content: pieces(message, layout.slots), providerOptions } as LanguageModelV4Message;
  });
}

function output(message: Message, layout: Layout): LanguageModelV4ToolResultOutput {
  const { type = "text", providerOptions } = layout.output ?? {};
  if (type === "content") return { type, value: pieces(message, layout.slots) } as LanguageModelV4ToolResultOutput;
  if (type === "execution-denied") return { type, reason: message.content || undefined, providerOptions };
  if (type === "json" || type === "error-json") {
    // Condensed JSON opens with a marker, and is text from then on.
    const value = parsed(message.content);
    if (value !== undefined) return { type, value, providerOptions };
  }
  return { type: type.startsWith("error") ? "error-text" : "text", value: message.content, providerOptions };
}

/** Fills the slots with what the prompt still has: it may have shortened the text, or left out the thinking. */
function pieces({ content, toolCalls, parts }: Message, slots: Slot[] = []): Piece[] {
  const lengths = slots.flatMap((slot) => (slot.holds === "text" ? [slot.length] : []));
  const isWhole =
    lengths.reduce((sum, length) => sum + length + TEXT_SEPARATOR.length, 0) === content.length + TEXT_SEPARATOR.length;
  const left: Record<Slot["holds"], Piece[]> = {
    thinking: parts.filter((part) => part.kind === PartKind.THINKING).flatMap(readPiece),
    text: (isWhole ? split(content, lengths) : content ? [content] : []).map((text) => ({ type: "text", text })),
    part: parts.filter((part) => part.kind !== PartKind.THINKING).flatMap(readPiece),
    call: toolCalls.map(({ id, name, arguments: input }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: name,
      input: parsed(input) ?? {},
    })),
  };
  const isAsWritten =
    (isWhole || !content) && (left.thinking.length > 0 || !slots.some((slot) => slot.holds === "thinking"));
  const placed = slots.flatMap(({ holds, providerOptions }) => {
    const piece = left[holds].shift();
    if (piece && providerOptions)
      piece.providerOptions = isAsWritten ? providerOptions : withoutItemIds(providerOptions);
    return piece ?? [];
  });
  return placed.concat(left.thinking, left.text, left.part, left.call);
}

function split(content: string, lengths: number[]): string[] {
  let next = 0;
  return lengths.map((length) => {
    const start = next;
    next += length + TEXT_SEPARATOR.length;
    return content.slice(start, start + length);
  });
}

/** OpenAI takes an item's id for the item as it wrote it, and refuses one whose reasoning is gone. */
function withoutItemIds(options: SharedV4ProviderOptions): SharedV4ProviderOptions {
  return Object.fromEntries(
    Object.entries(options).map(([provider, fields]) => [provider, { ...fields, itemId: undefined }]),
  );
}

export function parsed(json: string): JSONValue | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
