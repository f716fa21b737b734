import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { status, type StatusObject } from "@grpc/grpc-js";

/** A call that failed. */
export class MemcarError extends Error {
  override readonly name = "MemcarError";

  constructor(
    /** The gRPC status, such as "INVALID_ARGUMENT". */
    readonly code: keyof typeof status,
    /** The server's stable reason, such as "BUDGET_TOO_SMALL", or else `code`. */
    readonly reason: string,
    detail: string,
  ) {
    super(`${reason}: ${detail}`);
  }
}

export function fromStatus({ code, details, metadata }: StatusObject, address: string): MemcarError {
  const name = status[code] as keyof typeof status;
  const [encoded] = metadata.get("grpc-status-details-bin");
  // google.rpc.Status holds each detail as an Any, whose value here is an ErrorInfo.
  const info = fields(encoded instanceof Uint8Array ? encoded : undefined, 3).find((any) =>
    text(fields(any, 1)[0]).endsWith("/google.rpc.ErrorInfo"),
  );
  const reason = text(fields(fields(info, 2)[0], 1)[0]);
  return new MemcarError(name, reason || name, reason ? details : `no answer from memcar at ${address} (${details})`);
}

function fields(message: Uint8Array | undefined, wanted: number): Uint8Array[] {
  const reader = new BinaryReader(message ?? new Uint8Array());
  const found = [];
  while (reader.pos < reader.len) {
    const [field, type] = reader.tag();
    if (field === wanted && type === WireType.LengthDelimited) found.push(reader.bytes());
    else reader.skip(type);
  }
  return found;
}

function text(bytes: Uint8Array | undefined): string {
  return new TextDecoder().decode(bytes);
}
