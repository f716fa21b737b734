export { Memcar, type CallOptions, type ConnectionOptions, type Plain } from "./client.js";
export { MemcarError } from "./error.js";
export * from "./generated/index.memcar.v1.js";
export { Conversation, type ConversationOptions } from "./conversation.js";
