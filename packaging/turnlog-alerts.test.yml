# Run with `promtool test rules turnlog-alerts.test.yml`. Each series has one value a minute.
rule_files: [turnlog-alerts.yml]
tests:
  - name: A dead shipper alerts once for all instances, and one that restarts or was stopped does not
    interval: 1m
    input_series:
      - { series: 'turnlog_shippers{job="t", instance="1", host="a", state="dead"}', values: 0 1x9 }
      - { series: 'turnlog_shippers{job="t", instance="2", host="a", state="dead"}', values: 0 1x9 }
      - { series: 'turnlog_shippers{job="t", instance="1", host="b", state="dead"}', values: 0 0 0 0 1 1 0x4 }
      - { series: 'turnlog_shippers{job="t", instance="1", host="c", state="stopped"}', values: 1x10 }
    alert_rule_test:
      - { eval_time: 2m, alertname: TurnlogShipperDead }
      - eval_time: 5m
        alertname: TurnlogShipperDead
        exp_alerts:
          - exp_labels: { job: t, host: a, severity: warning }
            exp_annotations:
              summary: A shipper on a has stopped sending heartbeats.
              description: Start it again. It goes on from where it was.

  - name: Lag alerts when it keeps growing, and not when it is small, steady or being worked off
    interval: 1m
    input_series:
      - { series: 'turnlog_set_lag_records{job="growing"}', values: 0+200x30 }
      - { series: 'turnlog_set_lag_records{job="small"}', values: 0+1x30 }
      - { series: 'turnlog_set_lag_records{job="steady"}', values: 500x30 }
      - { series: 'turnlog_set_lag_records{job="backfill"}', values: 0x5 90000-1000x25 }
    alert_rule_test:
      - { eval_time: 15m, alertname: TurnlogLagGrowing }
      - eval_time: 25m
        alertname: TurnlogLagGrowing
        exp_alerts:
          - exp_labels: { job: growing, severity: warning }
            exp_annotations:
              summary: Input arrives faster than the processors commit it.
              description: "`turnlog status` shows whether any processor runs. If so, add more."

  - name: A quarantine names its thread until it is lifted
    interval: 1m
    input_series:
      - { series: 'turnlog_troubled_thread{job="t", kind="quarantined", thread="a1"}', values: 1 1 stale }
      - { series: 'turnlog_troubled_thread{job="t", kind="not_rebuilt", thread="b2"}', values: 1x5 }
    alert_rule_test:
      - eval_time: 1m
        alertname: TurnlogThreadQuarantined
        exp_alerts:
          - exp_labels: { job: t, thread: a1, severity: warning }
            exp_annotations:
              summary: Thread a1 is quarantined.
              description: "`turnlog status` has the cause, and `turnlog replay --thread a1` tries again."
      - { eval_time: 3m, alertname: TurnlogThreadQuarantined }

  - name: A quarantine alerts by its count only where no thread is named
    interval: 1m
    input_series:
      - { series: 'turnlog_troubled_threads{job="counted", kind="quarantined"}', values: 0 2 }
      - { series: 'turnlog_troubled_threads{job="named", kind="quarantined"}', values: 0 1 }
      - { series: 'turnlog_troubled_thread{job="named", kind="quarantined", thread="a1"}', values: _ 1 }
    alert_rule_test:
      - { eval_time: 0m, alertname: TurnlogThreadsQuarantined }
      - eval_time: 1m
        alertname: TurnlogThreadsQuarantined
        exp_alerts:
          - exp_labels: { job: counted, severity: warning }
            exp_annotations:
              summary: One thread or more is quarantined.
              description: "`turnlog status` names each, with its cause."

  - name: A token file alerts when it stays broken, and not while it is being saved
    interval: 1m
    input_series:
      - { series: 'turnlog_token_file_refused{job="t", instance="1"}', values: 0 1x4 }
      - { series: 'turnlog_token_file_refused{job="t", instance="2"}', values: 0 0 0 0 1 }
    alert_rule_test:
      - eval_time: 4m
        alertname: TurnlogTokenFileRefused
        exp_alerts:
          - exp_labels: { job: t, instance: "1", severity: warning }
            exp_annotations:
              summary: The token file of 1 is missing or not valid, so older tokens are in force.
              description: The standard error of that process has the cause.

  - name: A new rewrite is reported for an hour
    interval: 10m
    input_series:
      - { series: 'turnlog_rewrites{job="t", instance="1"}', values: 2 2 3x10 }
    alert_rule_test:
      - { eval_time: 10m, alertname: TurnlogThreadRewritten }
      - eval_time: 20m
        alertname: TurnlogThreadRewritten
        exp_alerts:
          - exp_labels: { job: t, severity: warning }
            exp_annotations:
              summary: A shipped file was changed, and a message or a call has gone with that.
      - { eval_time: 90m, alertname: TurnlogThreadRewritten }

  - name: An unknown type is named from its first line until a rebuild has read it
    interval: 1m
    input_series:
      - { series: 'turnlog_unknown_lines{job="t", type="novelty"}', values: _ 1 1 stale }
    alert_rule_test:
      - { eval_time: 0m, alertname: TurnlogUnknownType }
      - eval_time: 1m
        alertname: TurnlogUnknownType
        exp_alerts:
          - exp_labels: { job: t, type: novelty, severity: info }
            exp_annotations:
              summary: Lines of the unknown type novelty are skipped.
              description: Upgrade turnlog. The lines are kept, and the rebuild picks them up.
      - { eval_time: 4m, alertname: TurnlogUnknownType }

  - name: Figures are stale only if no instance can read them
    interval: 1m
    input_series:
      - { series: 'turnlog_metrics_stale{job="t", instance="1", figures="totals"}', values: 1x15 }
      - { series: 'turnlog_metrics_stale{job="t", instance="2", figures="totals"}', values: 1x15 }
      - { series: 'turnlog_metrics_stale{job="t", instance="1", figures="hosts"}', values: 1x15 }
      - { series: 'turnlog_metrics_stale{job="t", instance="2", figures="hosts"}', values: 0x15 }
    alert_rule_test:
      - eval_time: 12m
        alertname: TurnlogMetricsStale
        exp_alerts:
          - exp_labels: { job: t, figures: totals, severity: warning }
            exp_annotations:
              summary: No instance can read the totals from the topics.
              description: Check the broker, and the log of a processor or server.

  - name: Unreadable input, an old shipper and a filling disk are each named
    interval: 1m
    input_series:
      - { series: 'turnlog_unreadable_inputs{job="t", instance="1", host="a"}', values: 2x10 }
      - { series: 'turnlog_unreadable_inputs{job="t", instance="1", host="b"}', values: 0x10 }
      - { series: 'turnlog_shipper_too_old{job="t", instance="1", host="b"}', values: 1x10 }
      - { series: 'turnlog_disk_free_bytes{job="t", instance="1"}', values: 150x10 }
      - { series: 'turnlog_disk_erasure_bytes{job="t", instance="1"}', values: 100x10 }
      - { series: 'turnlog_disk_free_bytes{job="t", instance="2"}', values: 250x10 }
      - { series: 'turnlog_disk_erasure_bytes{job="t", instance="2"}', values: 100x10 }
    alert_rule_test:
      - eval_time: 6m
        alertname: TurnlogInputUnreadable
        exp_alerts:
          - exp_labels: { job: t, host: a, severity: warning }
            exp_annotations:
              summary: The shipper on a cannot read some of its input.
              description: turnlog status names each file, folder and pattern.
      - eval_time: 6m
        alertname: TurnlogShipperTooOld
        exp_alerts:
          - exp_labels: { job: t, host: b, severity: warning }
            exp_annotations:
              summary: The shipper on b may send secrets and erased threads.
              description: Upgrade it.
      - eval_time: 6m
        alertname: TurnlogDiskFilling
        exp_alerts:
          - exp_labels: { job: t, instance: "1", severity: warning }
            exp_annotations:
              summary: The disk of 1 will soon have no room for an erasure.
              description: Add room, or run turnlog erase --older-than while it still works.
