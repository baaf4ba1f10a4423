// The shapes that the viewer reads. openapi.json and docs/api.md define them.
export type Usage = { inputTokens: number; cachedInputTokens: number; outputTokens: number };

export type Query = Record<string, string | string[]>;

export type Thread = {
  threadId: string;
  title: string | null;
  status: string;
  error: string | null;
  forkedFrom: string | null;
  parentThreadId: string | null;
  agentName: string | null;
  repository: string | null;
  branch: string | null;
  agent: string | null;
  owner: string | null;
  labels: Record<string, string>;
  updatedAt: string | null;
  messageCount: number;
  config: { model: string | null; cwd: string | null };
  usage: Usage;
  merge: { mode: "native_only" | "snapshot_only" | "merged"; earlier: number };
  warnings: { code: string; detail: string }[];
  rewrites: { revision: number; time: string; host: string }[];
  provenance: { host: string }[];
};

export type ImagePart = { type: "image"; mediaType: string | null; sha256: string | null; path: string | null };

export type ToolPart = {
  type: "tool";
  callId: string;
  status: string | null;
  exitCode: number | null;
  durationMs: number | null;
  files: string[] | null;
  name: string;
  input: string;
  output: string | null;
  inputBlocks: Block[];
  outputBlocks: Block[];
  concernsAgent: boolean;
  inputUrl?: string;
  inputLength?: number;
  outputUrl?: string;
  outputLength?: number;
  images?: ImagePart[];
  children?: ToolPart[];
  continues?: { messageId: string; callId: string; command: string };
  cutByCcWeb?: boolean;
  native?: { callId: string; outputUrl?: string; outputLength?: number; images: ImagePart[] };
};

export type TextPart = { type: "text"; text: string; html?: string; request?: string };

export type Part = TextPart | { type: "reasoning"; text: string; html?: string } | ImagePart | ToolPart;

type Common = {
  threadId: string;
  id: string;
  turnId: string | null;
  position: number;
  timestamp: string | null;
  text: string;
  parts: Part[];
};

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

export type Note = Common & { kind: "note"; type: string; opens?: string; request?: string };

export type Entry = Message | Note;

export type Hit = {
  threadId: string;
  key: string;
  view: string;
  field: string;
  part: string | null;
  start: number;
  tool: string | null;
  title: string;
  timestamp: string | null;
  snippet: { before: string; match: string; after: string };
};

export type Relative = { threadId: string; title: string | null; agentName: string | null; status: string };

export type Turn = {
  turnId: string;
  status: string;
  error: string | null;
  undone: boolean;
  prompt: string | null;
  startedAt: string | null;
  durationMs: number | null;
  tokens: number;
  estimatedCostUsd: number | null;
  files: string[];
  fileCount: number;
  failedCalls: { messageId: string; callId: string }[];
  failedCallCount: number;
  position: number | null;
};

export type OutlineAnswer = {
  parent: Relative | null;
  forkedFrom: Relative | null;
  inheritedBefore: number;
  subAgents: Relative[];
  turns: Turn[];
};

export type Spent = Usage & { estimatedCostUsd: number | null; unpricedTokens: number };

export type UsageRow = Spent & {
  key: string;
  keys: Record<string, string>;
  ids: Record<string, string>;
  title?: string | null;
};

export type Status = {
  hosts: {
    host: string;
    state: string;
    rollouts: number;
    lastSeenAt: string;
  }[];
};

/** By the route's last step. */
export type Answers = {
  threads: { threads: Thread[]; older: string | null; total: number };
  search: { hits: Hit[]; total: number; next: string | null; indexed: boolean };
  facets: Record<string, { value: string; count: number }[]>;
  usage: {
    rows: UsageRow[];
    total: Spent;
    timezone: string;
    prices: string;
    unpriced: string[];
    threadsWithoutRows: number;
  };
  turns: {
    turns: {
      thread_id: string;
      turn_id: string;
      error: string | null;
      started_at: string | null;
      ended_at: string | null;
      undone: boolean;
    }[];
    older: string | null;
    total: number | null;
  };
  calls: { calls: { name: string; command: string | null; input: string; files: string[] }[] };
  status: Status;
  progress: {
    whole: boolean;
    imports?: { host: string; doneBytes: number; foundBytes: number }[];
    waitingRecords?: number;
    hasProcessor?: boolean;
    rebuild?: number | null;
  };
};

type Page = { sessionId: string; messages: Entry[] };

export type FirstFrame = Page & {
  type: "session_info" | "resume_session_result";
  thread: Thread;
  older: string | null;
};

export type WindowFrame = Page & {
  type: "window";
  requestId: number;
  found: "exact" | "near" | "none";
  middle: number;
  atStart: boolean;
  atEnd: boolean;
};

export type UpdateFrame = {
  type: "history_update";
  sessionId: string;
  thread: Thread;
  messages: Entry[];
  removed: string[];
  removedNotes: string[];
  turns: string[];
};

export type Frame =
  | FirstFrame
  | WindowFrame
  | UpdateFrame
  | { type: "auth_result"; success: boolean }
  | { type: "error"; sessionId: string }
  | { type: "threads_changed" }
  | { type: "thread_update"; thread: Thread }
  | { type: "thread_removed" };

// The shapes that the viewer's own files share.

/** What the views of one open thread have in common. `open` has the names of the open folds. */
export type Reading = {
  threadId: string;
  view: string;
  open: Set<string>;
  outline: import("./resources/dev/turnlog/server/viewer/outline.js").Outline;
};

/** An entry or one of its parts, and how far it is below the top of the screen. */
export type Spot = { key: string; part?: string; offset: number };

/** Where to go in a thread. All but `spot` can stand in a link. With no message and no turn it is the end. */
export type Goal = {
  message?: string;
  turn?: string;
  /** The turn's line, and not its start. */
  end?: string;
  call?: string;
  /** A hit's part, field, start and words. */
  part?: string;
  field?: string;
  at?: string;
  word?: string;
  spot?: Spot;
};

export type Memory = { open: string[]; hit?: Goal; goal: Goal };

/** A text, with the address and length of the whole if the server has cut it. */
export type Cut = { text: string; blocks: Block[]; url?: string; length?: number; cutByCcWeb?: boolean };

export type Block =
  | { kind: "text" | "command" | "patch" | "facts"; text: string }
  | { kind: "plan"; text: string; steps: { step: string; status: string }[] };

/** What the side panel offers to the list in it. */
export type Panel = {
  signal: AbortSignal;
  pages: import("./resources/dev/turnlog/server/viewer/pages.js").Pages;
  reload: () => void;
  show: (content: Content) => void;
};

/** What to draw. All that is false is left out. */
export type Content = (Node | string | null | undefined | false)[];
