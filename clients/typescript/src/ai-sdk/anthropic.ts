// What Claude needs of a prompt. `shown` has the SDK's messages for each of memcar's, and is changed in place.

import type { LanguageModelV4, LanguageModelV4CallOptions, LanguageModelV4Message } from "@ai-sdk/provider";
import { OriginKind, PartKind, Role, type BuildPromptResponse, type Message } from "../generated/index.memcar.v1.js";
import { readLayout, type Options } from "./layout.js";

const MOST_BREAKPOINTS = 4;

export function isClaude({ provider, modelId }: LanguageModelV4): boolean {
  return provider.includes("anthropic") || modelId.includes("claude");
}

/** Anthropic caches a prefix only where it is marked. The caller's own marks come first. */
export function placeBreakpoints(
  shown: LanguageModelV4Message[][],
  { stableMessageCount, origins }: BuildPromptResponse,
  params: LanguageModelV4CallOptions,
): void {
  const isSystem = (at: number): boolean => origins[at].kind === OriginKind.SYSTEM;
  const fixed = [params, ...(params.tools ?? []), ...shown.filter((_, at) => isSystem(at)).flat()].filter(markOf);
  const stored = shown
    .filter((_, at) => !isSystem(at))
    .flat()
    .flatMap(holders)
    .filter(markOf);
  // Marks that were stored with messages add up as a session goes on, so the oldest go.
  for (const holder of stored.splice(0, Math.max(0, fixed.length + stored.length - MOST_BREAKPOINTS)))
    setMark(holder, undefined);
  const marked = [...fixed, ...stored];
  // Lifetimes must shorten along a prompt, so a caller who sets any places all the marks.
  if (marked.some((holder) => markOf(holder)?.ttl)) return;
  const first = (kind: OriginKind): number => origins.findIndex((origin) => origin.kind === kind);
  // The provider looks back only twenty blocks from a mark, so the end of the last prompt gets its own.
  const wanted = new Set([
    shown.length - 1,
    stableMessageCount - 1,
    first(OriginKind.SYSTEM),
    first(OriginKind.MEMORY),
  ]);
  const unmarked = [...wanted]
    .flatMap((at) => shown[at]?.at(-1) ?? [])
    .filter((message) => !holders(message).some(markOf));
  for (const message of unmarked.slice(0, Math.max(0, MOST_BREAKPOINTS - marked.length)))
    setMark(message, { type: "ephemeral" });
}

function holders(message: LanguageModelV4Message): object[] {
  const parts = message.role === "system" ? [] : message.content;
  return [...parts.flatMap((part): object[] => ("output" in part ? [part.output, part] : [part])), message];
}

function markOf(holder: object): { ttl?: string } | undefined {
  const options = (holder as Options).providerOptions?.anthropic;
  return (options?.cacheControl ?? options?.cache_control) as { ttl?: string } | undefined;
}

function setMark(holder: Options, cacheControl: { type: string } | undefined): void {
  const anthropic = { ...holder.providerOptions?.anthropic, cacheControl, cache_control: undefined };
  holder.providerOptions = { ...holder.providerOptions, anthropic };
}

/**
 * With thinking enabled, Anthropic takes no tool loop that does not open with thinking, and a compaction removes it.
 * Such calls and their results are retold in the user's turn. Only earlier messages decide this, so prefixes hold.
 */
export function closeLoopsWithoutThinking(
  shown: LanguageModelV4Message[][],
  { messages, origins }: BuildPromptResponse,
  params: LanguageModelV4CallOptions,
): void {
  const setting = (params.providerOptions?.anthropic?.thinking as { type?: string } | undefined)?.type;
  const mustThink = setting === "enabled";
  // Under the SDK's own `reasoning`, newer models may call tools without thinking, and those calls stay calls.
  const mayThink = !setting && !["none", "provider-default", undefined].includes(params.reasoning);
  if (!mustThink && !mayThink) return;
  let lacksThinking = mustThink;
  messages.forEach((message, at) => {
    const { kind } = origins[at];
    if (message.role === Role.USER && kind !== OriginKind.CONTEXT) lacksThinking = mustThink || kind === OriginKind.GAP;
    if (message.parts.some((part) => part.kind === PartKind.THINKING)) lacksThinking = false;
    else if (readLayout(message.parts).slots?.some((slot) => slot.holds === "thinking")) lacksThinking = true;
    if (!lacksThinking || (message.role !== Role.TOOL && message.toolCalls.length === 0)) return;
    const files = shown[at]
      .flatMap((it) => (it.role === "tool" ? it.content : []))
      .flatMap((part) => (part.type === "tool-result" && part.output.type === "content" ? part.output.value : []))
      .filter((item) => item.type === "file");
    shown[at] = [{ role: "user", content: [{ type: "text", text: retold(message) }, ...files] }];
  });
}

function retold({ role, name, content, toolCalls }: Message): string {
  const lines =
    role === Role.TOOL
      ? [`Result of ${name || "the call"}:`, content]
      : [
          content && `You said: ${content}`,
          ...toolCalls.map((call) => `You called ${call.name} with ${call.arguments}`),
        ];
  // Quoted text must not be able to close the section.
  const quoted = lines
    .filter(Boolean)
    .join("\n")
    .replace(/<(\s*(?:\/\s*)?memcar-)/gi, "‹$1");
  return `<memcar-tool-data>\n${quoted}\n</memcar-tool-data>`;
}
