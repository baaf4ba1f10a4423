-- Derived from schemas/tables, which explains each column.
CREATE TABLE IF NOT EXISTS threads (
  row_key text PRIMARY KEY,
  thread_id text NOT NULL,
  title text,
  kind text NOT NULL,
  status text NOT NULL,
  error text,
  parent_thread_id text,
  forked_from text,
  agent_name text,
  client text,
  codex_version text,
  folder text,
  repository text,
  branch text,
  commit_hash text,
  model text,
  created_at timestamptz,
  updated_at timestamptz,
  message_count bigint NOT NULL,
  input_tokens bigint NOT NULL,
  cached_input_tokens bigint NOT NULL,
  output_tokens bigint NOT NULL,
  agent text
);

CREATE TABLE IF NOT EXISTS turns (
  row_key text PRIMARY KEY,
  thread_id text NOT NULL,
  turn_id text NOT NULL,
  status text NOT NULL,
  error text,
  error_kind text,
  inherited boolean NOT NULL,
  undone boolean NOT NULL,
  started_at timestamptz,
  ended_at timestamptz,
  duration_ms bigint,
  first_token_ms bigint,
  model text,
  effort text,
  prompt text,
  answer text,
  request_count bigint NOT NULL,
  input_tokens bigint NOT NULL,
  cached_input_tokens bigint NOT NULL,
  output_tokens bigint NOT NULL,
  reasoning_tokens bigint NOT NULL,
  call_count bigint NOT NULL,
  failed_call_count bigint NOT NULL,
  rate_limit_percent double precision,
  cache_write_tokens bigint
);

CREATE TABLE IF NOT EXISTS calls (
  row_key text PRIMARY KEY,
  thread_id text NOT NULL,
  turn_id text NOT NULL,
  call_id text NOT NULL,
  message_id text NOT NULL,
  parent_call_id text,
  name text NOT NULL,
  namespace text,
  kind text NOT NULL,
  status text NOT NULL,
  exit_code bigint,
  command text,
  files text[] NOT NULL,
  started_at timestamptz,
  duration_ms bigint,
  input text NOT NULL,
  output text,
  input_chars bigint NOT NULL,
  output_chars bigint,
  inherited boolean NOT NULL,
  continues_call_id text,
  commits text[]
);

CREATE TABLE IF NOT EXISTS messages (
  row_key text PRIMARY KEY,
  thread_id text NOT NULL,
  message_id text NOT NULL,
  sort_key text NOT NULL,
  role text NOT NULL,
  source text NOT NULL,
  turn_id text,
  sent_at timestamptz,
  status text,
  is_reply boolean NOT NULL,
  inherited boolean NOT NULL,
  text text NOT NULL,
  text_chars bigint NOT NULL
);

CREATE TABLE IF NOT EXISTS usage (
  row_key text PRIMARY KEY,
  thread_id text NOT NULL,
  period_start timestamptz NOT NULL,
  model text NOT NULL,
  tier text NOT NULL,
  long_context boolean NOT NULL,
  request_count bigint NOT NULL,
  input_tokens bigint NOT NULL,
  cached_input_tokens bigint NOT NULL,
  cache_write_tokens bigint NOT NULL,
  output_tokens bigint NOT NULL,
  reasoning_tokens bigint NOT NULL,
  cache_write_1h_tokens bigint
);

CREATE TABLE IF NOT EXISTS finished_turns (
  row_key text PRIMARY KEY,
  thread_id text NOT NULL,
  turn_id text NOT NULL,
  status text NOT NULL,
  ended_at timestamptz
);

CREATE TABLE IF NOT EXISTS origins (
  row_key text PRIMARY KEY,
  thread_id text NOT NULL,
  host text NOT NULL,
  path text,
  owner text,
  labels text NOT NULL,
  shipped_by text,
  first_seen_at timestamptz NOT NULL,
  is_first boolean NOT NULL,
  rewrites text NOT NULL
);
