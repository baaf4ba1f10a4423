// The shapes that the viewer reads. openapi.json and docs/api.md define them.
export type Usage = { inputTokens: number; cachedInputTokens: number; outputTokens: number };

export type Thread = {
  threadId: string;
  title: string | null;
  status: string;
  error: string | null;
  forkedFrom: string | null;
  parentThreadId: string | null;
  updatedAt: string | null;
  messageCount: number;
  config: { model: string | null; cwd: string | null };
  usage: Usage;
  merge: { mode: "native_only" | "snapshot_only" | "merged"; earlier: number };
  warnings: { code: string; detail: string }[];
  provenance: { host: string }[];
};

export type ImagePart = { type: "image"; mediaType: string | null; sha256: string | null; path: string | null };

export type ToolPart = {
  type: "tool";
  name: string;
  input: string;
  output: string | null;
  inputUrl?: string;
  inputLength?: number;
  outputUrl?: string;
  outputLength?: number;
  images?: ImagePart[];
  children?: ToolPart[];
};

export type Part =
  { type: "text"; text: string; html?: string } | { type: "reasoning"; text: string } | ImagePart | ToolPart;

type Common = { threadId: string; id: string; position: number; timestamp: string | null; text: string; parts: Part[] };

export type Message = Common & {
  kind: "message";
  role: string;
  source: "native" | "snapshot" | "live";
  nativeId: string | null;
  nativePosition?: number;
  origin: Record<string, unknown> | null;
  status: string | null;
  usage: Usage | null;
};

export type Entry = Message | (Common & { kind: "note"; type: string });

export type Hit = {
  threadId: string;
  key: string;
  view: string;
  field: string;
  part: string | null;
  tool: string | null;
  title: string;
  timestamp: string | null;
  snippet: { before: string; match: string; after: string };
};

type Page = { sessionId: string; messages: Entry[]; older: string | null; remaining: number };

export type PageFrame =
  | (Page & { type: "session_info" | "resume_session_result"; thread: Thread })
  | (Page & { type: "session_history_chunk" });

export type UpdateFrame = {
  type: "history_update";
  sessionId: string;
  thread: Thread;
  messages: Entry[];
  removed: string[];
  removedNotes: string[];
};

export type Frame =
  | PageFrame
  | UpdateFrame
  | { type: "auth_result"; success: boolean }
  | { type: "error"; sessionId: string }
  | { type: "threads_changed" }
  | { type: "thread_update" | "thread_removed"; threadId: string; thread?: Thread };
