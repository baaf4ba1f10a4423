-- Derived from schemas/tables, which explains each column.
CREATE VIEW threads AS FROM read_ndjson('threads.jsonl', columns = {
  'thread_id': 'VARCHAR',
  'title': 'VARCHAR',
  'kind': 'VARCHAR',
  'status': 'VARCHAR',
  'error': 'VARCHAR',
  'parent_thread_id': 'VARCHAR',
  'forked_from': 'VARCHAR',
  'agent_name': 'VARCHAR',
  'client': 'VARCHAR',
  'codex_version': 'VARCHAR',
  'folder': 'VARCHAR',
  'repository': 'VARCHAR',
  'branch': 'VARCHAR',
  'commit_hash': 'VARCHAR',
  'model': 'VARCHAR',
  'created_at': 'TIMESTAMPTZ',
  'updated_at': 'TIMESTAMPTZ',
  'message_count': 'BIGINT',
  'input_tokens': 'BIGINT',
  'cached_input_tokens': 'BIGINT',
  'output_tokens': 'BIGINT',
  'agent': 'VARCHAR'
});

CREATE VIEW turns AS FROM read_ndjson('turns.jsonl', columns = {
  'thread_id': 'VARCHAR',
  'turn_id': 'VARCHAR',
  'status': 'VARCHAR',
  'error': 'VARCHAR',
  'error_kind': 'VARCHAR',
  'inherited': 'BOOLEAN',
  'undone': 'BOOLEAN',
  'started_at': 'TIMESTAMPTZ',
  'ended_at': 'TIMESTAMPTZ',
  'duration_ms': 'BIGINT',
  'first_token_ms': 'BIGINT',
  'model': 'VARCHAR',
  'effort': 'VARCHAR',
  'prompt': 'VARCHAR',
  'answer': 'VARCHAR',
  'request_count': 'BIGINT',
  'input_tokens': 'BIGINT',
  'cached_input_tokens': 'BIGINT',
  'output_tokens': 'BIGINT',
  'reasoning_tokens': 'BIGINT',
  'call_count': 'BIGINT',
  'failed_call_count': 'BIGINT',
  'rate_limit_percent': 'DOUBLE',
  'cache_write_tokens': 'BIGINT'
});

CREATE VIEW calls AS FROM read_ndjson('calls.jsonl', columns = {
  'thread_id': 'VARCHAR',
  'turn_id': 'VARCHAR',
  'call_id': 'VARCHAR',
  'message_id': 'VARCHAR',
  'parent_call_id': 'VARCHAR',
  'name': 'VARCHAR',
  'namespace': 'VARCHAR',
  'kind': 'VARCHAR',
  'status': 'VARCHAR',
  'exit_code': 'BIGINT',
  'command': 'VARCHAR',
  'files': 'VARCHAR[]',
  'started_at': 'TIMESTAMPTZ',
  'duration_ms': 'BIGINT',
  'input': 'VARCHAR',
  'output': 'VARCHAR',
  'input_chars': 'BIGINT',
  'output_chars': 'BIGINT',
  'inherited': 'BOOLEAN',
  'continues_call_id': 'VARCHAR',
  'commits': 'VARCHAR[]'
});

CREATE VIEW usage AS FROM read_ndjson('usage.jsonl', columns = {
  'thread_id': 'VARCHAR',
  'period_start': 'TIMESTAMPTZ',
  'model': 'VARCHAR',
  'tier': 'VARCHAR',
  'long_context': 'BOOLEAN',
  'request_count': 'BIGINT',
  'input_tokens': 'BIGINT',
  'cached_input_tokens': 'BIGINT',
  'cache_write_tokens': 'BIGINT',
  'output_tokens': 'BIGINT',
  'reasoning_tokens': 'BIGINT',
  'cache_write_1h_tokens': 'BIGINT'
});

CREATE VIEW origins AS FROM read_ndjson('origins.jsonl', columns = {
  'thread_id': 'VARCHAR',
  'host': 'VARCHAR',
  'path': 'VARCHAR',
  'owner': 'VARCHAR',
  'labels': 'VARCHAR',
  'shipped_by': 'VARCHAR',
  'first_seen_at': 'TIMESTAMPTZ',
  'is_first': 'BOOLEAN',
  'rewrites': 'VARCHAR'
});
