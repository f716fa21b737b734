import type { LanguageModelV4Message, LanguageModelV4ToolResultPart } from "@ai-sdk/provider";
import { asJson } from "../conversation.js";
import { PartKind, Role, type Message, type Part, type ToolCall } from "../generated/memcar/v1/message.js";
import { layoutPart, piecePart, TEXT_SEPARATOR, type Layout, type Piece, type Slot } from "./layout.js";

/** One of the SDK's messages as memcar stores it: each tool result is a message of its own. */
export function toMemcar(message: LanguageModelV4Message): Partial<Message>[] {
  const { providerOptions } = message;
  switch (message.role) {
    case "system":
      return [{ role: Role.SYSTEM, ...body([{ type: "text", text: message.content }], { providerOptions }) }];
    case "user":
      return [{ role: Role.USER, ...body(message.content, { providerOptions }) }];
    case "assistant":
      return [{ role: Role.ASSISTANT, ...body(message.content, { providerOptions }) }];
    case "tool":
      return message.content.map((part, at) => {
        const layout = at === message.content.length - 1 ? { providerOptions } : {};
        return part.type === "tool-result"
          ? result(part, layout)
          : { role: Role.USER, ...body([part], { ...layout, isApproval: true }) };
      });
  }
}

function result(
  { toolCallId, toolName, output, providerOptions }: LanguageModelV4ToolResultPart,
  layout: Layout,
): Partial<Message> {
  const outputOptions = "providerOptions" in output ? output.providerOptions : undefined;
  const pieces: Piece[] = output.type === "content" ? output.value : [{ type: "text", text: textOf(output) }];
  return {
    role: Role.TOOL,
    name: toolName,
    toolCallId,
    ...body(pieces, {
      ...layout,
      result: providerOptions && { providerOptions },
      output:
        output.type !== "text" || outputOptions ? { type: output.type, providerOptions: outputOptions } : undefined,
    }),
  };
}

function textOf(output: Exclude<LanguageModelV4ToolResultPart["output"], { type: "content" }>): string {
  if (output.type === "execution-denied") return output.reason ?? "";
  return output.type === "text" || output.type === "error-text" ? output.value : JSON.stringify(output.value ?? null);
}

function body(pieces: Piece[], layout: Layout): Partial<Message> {
  const texts: string[] = [];
  const toolCalls: ToolCall[] = [];
  const parts: Part[] = [];
  const slots = pieces.map((piece): Slot => {
    const { providerOptions } = piece;
    if (piece.type === "text") {
      texts.push(piece.text);
      return { holds: "text", length: piece.text.length, providerOptions };
    }
    if (piece.type === "tool-call" && !piece.providerExecuted) {
      toolCalls.push({ id: piece.toolCallId, name: piece.toolName, arguments: asJson(piece.input) });
      return { holds: "call", providerOptions };
    }
    const part = piecePart(piece);
    parts.push(part);
    return { holds: part.kind === PartKind.THINKING ? "thinking" : "part" };
  });
  const isUsual = slots.every(
    (slot, at) => !slot.providerOptions && (slot.holds === "call" || (slot.holds === "text" && at === 0)),
  );
  if (!isUsual || Object.values(layout).some(Boolean)) parts.push(layoutPart({ ...layout, slots }));
  return { content: texts.join(TEXT_SEPARATOR), toolCalls, parts };
}
