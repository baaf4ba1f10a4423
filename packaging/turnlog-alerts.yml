# Prometheus alert rules for turnlog. Add this file to `rule_files`, and give each set of topics a `job` of its own.
# Every processor and server reports the figures of its whole set, so each rule takes the maximum over the instances.
groups:
  - name: turnlog
    rules:
      - alert: TurnlogShipperDead
        expr: max by (job, host) (turnlog_shippers{state="dead"}) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: A shipper on {{ $labels.host }} has stopped sending heartbeats.
          description: Start it again. It goes on from where it was.

      # A backlog that is being worked off is no fault, so the lag must stay above what it was five minutes before.
      - alert: TurnlogLagGrowing
        expr: max by (job) (turnlog_set_lag_records) > 100 and max by (job) (turnlog_set_lag_records) > max by (job) (turnlog_set_lag_records offset 5m)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Input arrives faster than the processors commit it.
          description: "`turnlog status` shows whether any processor runs. If so, add more."

      - alert: TurnlogThreadQuarantined
        expr: max by (job, thread) (turnlog_troubled_thread{kind="quarantined"}) > 0
        labels:
          severity: warning
        annotations:
          summary: Thread {{ $labels.thread }} is quarantined.
          description: "`turnlog status` has the cause, and `turnlog replay --thread {{ $labels.thread }}` tries again."

      # A token for metrics alone is given no thread's id.
      - alert: TurnlogThreadsQuarantined
        expr: max by (job) (turnlog_troubled_threads{kind="quarantined"}) > 0 unless on (job) turnlog_troubled_thread{kind="quarantined"}
        labels:
          severity: warning
        annotations:
          summary: One thread or more is quarantined.
          description: "`turnlog status` names each, with its cause."

      - alert: TurnlogThreadRewritten
        expr: max by (job) (turnlog_rewrites) > max by (job) (min_over_time(turnlog_rewrites[1h]))
        labels:
          severity: warning
        annotations:
          summary: A shipped file was changed, and a message or a call has gone with that.

      - alert: TurnlogTokenFileRefused
        expr: turnlog_token_file_refused > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The token file of {{ $labels.instance }} is missing or not valid, so older tokens are in force.
          description: The standard error of that process has the cause.

      - alert: TurnlogInputUnreadable
        expr: max by (job, host) (turnlog_unreadable_inputs) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The shipper on {{ $labels.host }} cannot read some of its input.
          description: turnlog status names each file, folder and pattern.

      - alert: TurnlogShipperTooOld
        expr: max by (job, host) (turnlog_shipper_too_old) > 0
        labels:
          severity: warning
        annotations:
          summary: The shipper on {{ $labels.host }} may send secrets and erased threads.
          description: Upgrade it.

      - alert: TurnlogDiskFilling
        expr: turnlog_disk_free_bytes < 2 * turnlog_disk_erasure_bytes
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The disk of {{ $labels.instance }} will soon have no room for an erasure.
          description: Add room, or run turnlog erase --older-than while it still works.

      - alert: TurnlogUnknownType
        expr: max by (job, type) (turnlog_unknown_lines) > 0
        labels:
          severity: info
        annotations:
          summary: Lines of the unknown type {{ $labels.type }} are skipped.
          description: Upgrade turnlog. The lines are kept, and the rebuild picks them up.

      # The rules above see nothing new while their figures cannot be read.
      - alert: TurnlogMetricsStale
        expr: min by (job, figures) (turnlog_metrics_stale) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No instance can read the {{ $labels.figures }} from the topics.
          description: Check the broker, and the log of a processor or server.
