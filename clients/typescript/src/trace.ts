import { createRequire } from "node:module";
import type { Metadata } from "@grpc/grpc-js";
import type * as OpenTelemetry from "@opentelemetry/api";

const api = load();

function load(): typeof OpenTelemetry | undefined {
  try {
    return createRequire(import.meta.url)("@opentelemetry/api");
  } catch {
    return undefined;
  }
}

/** Adds the active span as W3C trace context, whichever propagator the application has chosen. */
export function addTraceContext(metadata: Metadata): void {
  const span = api?.trace.getSpanContext(api.context.active());
  if (!span || !api?.isSpanContextValid(span)) return;
  metadata.set("traceparent", `00-${span.traceId}-${span.spanId}-${span.traceFlags.toString(16).padStart(2, "0")}`);
  const state = span.traceState?.serialize();
  if (state) metadata.set("tracestate", state);
}
