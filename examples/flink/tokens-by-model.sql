-- A row of usage changes while its quarter of an hour lasts. upsert-kafka takes the former value out of each sum.
SELECT
  `model`,
  SUM(input_tokens) AS input_tokens,
  SUM(cached_input_tokens) AS cached_input_tokens,
  SUM(output_tokens) AS output_tokens,
  MAX(period_start) AS last_used
FROM `usage`
GROUP BY `model`;
