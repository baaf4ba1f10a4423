-- A fork has copies of its parent's turns and calls. NOT inherited keeps them from counting twice.

.print The commands that fail most
SELECT command, count(*) FILTER (status = 'failed') AS failures, count(*) AS runs
FROM calls
WHERE kind = 'command' AND command IS NOT NULL AND NOT inherited
GROUP BY command
HAVING failures > 0
ORDER BY failures DESC, command
LIMIT 10;

-- A patch that failed or was declined names its files too.
.print The files changed most
SELECT file, count(*) AS changes, count(DISTINCT thread_id) AS threads
FROM calls, unnest(files) AS named(file)
WHERE status = 'ok' AND NOT inherited
GROUP BY file
ORDER BY changes DESC, file
LIMIT 10;

.print The slowest turns
SELECT thread_id, turn_id, duration_ms / 1000 AS seconds, left(prompt, 60) AS prompt
FROM turns
WHERE duration_ms IS NOT NULL AND NOT inherited
ORDER BY duration_ms DESC, thread_id, turn_id
LIMIT 10;

.print Failures by kind
SELECT coalesce(error_kind, 'unknown') AS kind, count(*) AS turns
FROM turns
WHERE status = 'failed' AND NOT inherited
GROUP BY ALL
ORDER BY turns DESC, kind;

-- A thread's tokens are its own, so forks need no care here.
.print Tokens by repository
SELECT repository, sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens
FROM threads
GROUP BY repository
ORDER BY input_tokens DESC, repository;

-- The rates are for a million tokens. Input includes what was read from the cache and written to it.
.print Dollars by model
SELECT model,
  round(sum(((input_tokens - cached_input_tokens - cache_write_tokens) * input + cached_input_tokens * cached_input
    + (cache_write_tokens - cache_write_1h_tokens) * cache_write + cache_write_1h_tokens * cache_write_1h
    + output_tokens * output) / 1e6), 6) AS dollars,
  sum(if(input IS NULL, input_tokens + output_tokens, 0)) AS unpriced_tokens
FROM usage LEFT JOIN 'prices.csv' USING (model, tier, long_context)
GROUP BY model
ORDER BY dollars DESC NULLS LAST, model;

-- A thread may be on several hosts. Its spending belongs to the one that shipped it first.
.print Tokens by owner and team
SELECT owner, labels ->> 'team' AS team, sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens
FROM threads JOIN origins USING (thread_id)
WHERE is_first
GROUP BY ALL
ORDER BY input_tokens DESC, owner, team;
