// memcar keeps a message's text and calls apart from its other parts. A layout is one more part, which says how they
// were arranged and holds their options. It is stored, so old layouts must stay readable.

import type {
  LanguageModelV4Message,
  LanguageModelV4ToolResultOutput,
  SharedV4ProviderOptions,
} from "@ai-sdk/provider";
import { asBuffer } from "../client.js";
import { PartKind, type Part } from "../generated/memcar/v1/message.js";

export const LAYOUT_TYPE = "application/vnd.memcar.ai-sdk.layout+json";
export const PIECE_TYPE = "application/vnd.memcar.ai-sdk.part+json";
export const TEXT_SEPARATOR = "\n";

type OutputContent = Extract<LanguageModelV4ToolResultOutput, { type: "content" }>["value"];
/** A part of one of the SDK's messages, or of a tool's output. */
export type Piece = Exclude<LanguageModelV4Message["content"], string>[number] | OutputContent[number];

export interface Options {
  providerOptions?: SharedV4ProviderOptions;
}

export type Slot = ({ holds: "text"; length: number } | { holds: "call" | "thinking" | "part" }) & Options;

export interface Layout extends Options {
  slots?: Slot[];
  /** For a tool's result. */
  output?: Options & { type: LanguageModelV4ToolResultOutput["type"] };
  result?: Options;
  /** It answers a provider's request for approval, and no call of the caller's. */
  isApproval?: boolean;
}

export function layoutPart(layout: Layout): Part {
  return { kind: PartKind.PROVIDER, mediaType: LAYOUT_TYPE, data: Buffer.from(JSON.stringify(layout)), tokenCount: 0 };
}

export function piecePart(piece: Piece): Part {
  const isBytes = "data" in piece && piece.data.type === "data" && typeof piece.data.data !== "string";
  const data = isBytes && {
    type: "data",
    data: asBuffer((piece.data as { data: Uint8Array }).data).toString("base64"),
  };
  return {
    kind: kindOf(piece),
    mediaType: PIECE_TYPE,
    data: Buffer.from(JSON.stringify(data ? { ...piece, data } : piece)),
  };
}

export function readLayout(parts: Part[]): Layout {
  const part = parts.find((it) => it.mediaType === LAYOUT_TYPE);
  return part ? JSON.parse(asBuffer(part.data).toString()) : {};
}

/** Of the parts that other clients stored, only those that are plain files can be shown. */
export function readPiece({ kind, mediaType, data }: Part): Piece[] {
  if (mediaType !== PIECE_TYPE) {
    const isFile =
      (kind === PartKind.IMAGE || kind === PartKind.FILE) && /^(image|audio|video)\/|\/pdf$/.test(mediaType);
    return isFile ? [{ type: "file", mediaType, data: { type: "data", data } }] : [];
  }
  const piece: Piece = JSON.parse(asBuffer(data).toString());
  if ("data" in piece && piece.data.type === "url") piece.data.url = new URL(piece.data.url);
  return [piece];
}

function kindOf(piece: Piece): PartKind {
  if (piece.type === "reasoning" || piece.type === "reasoning-file") return PartKind.THINKING;
  if (piece.type !== "file" || piece.data.type === "text") return PartKind.PROVIDER;
  return piece.mediaType.startsWith("image") ? PartKind.IMAGE : PartKind.FILE;
}
