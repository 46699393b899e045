# Prometheus rules. docs/operations.md says what to do about each.
groups:
  - name: idiolect
    rules:
      - alert: IdiolectDown
        expr: >-
          absent(up{job="idiolect"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "No worker answers."
      - alert: IdiolectStagePaused
        expr: >-
          max by (stage) (idiolect_stage_paused) == 1
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Stage {{ $labels.stage }} has paused. idiolect status says why."
      - alert: IdiolectStageStuck
        expr: >-
          sum by (stage) (idiolect_stage_lag{stage!~"finetune|curate.*|synthesize|accumulate.schedule"}) > 0
          and sum by (stage) (rate(idiolect_stage_records_total[10m])) == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Stage {{ $labels.stage }} has work and finishes none."
      - alert: IdiolectRequestsLate
        expr: >-
          sum(idiolect_stage_lag{stage="serve"}) > 1000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 1,000 transfer requests are waiting."
      - alert: IdiolectConsumerRebuilt
        expr: >-
          sum by (stage) (increase(idiolect_stage_rebuilds_total[1h])) > 2
        labels: { severity: warning }
        annotations:
          summary: "The consumer of {{ $labels.stage }} keeps stalling."
      - alert: IdiolectDeadLetters
        expr: >-
          sum by (stage) (increase(idiolect_stage_records_total{outcome="dead"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "Stage {{ $labels.stage }} has dead-lettered records."
      - alert: IdiolectManyRejections
        expr: >-
          sum by (style) (max by (style, reason) (increase(idiolect_rejections_total[1h])))
          > 100 + max by (style) (delta(idiolect_pairs[1h]))
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Most sentences of {{ $labels.style }} are being rejected."
      - alert: IdiolectBudgetNearlySpent
        expr: >-
          max by (style) (idiolect_budget_used_ratio) > 0.9
        labels: { severity: warning }
        annotations:
          summary: "Style {{ $labels.style }} has spent over 90% of its budget."
      - alert: IdiolectTrainingFailed
        expr: >-
          max by (style) (increase(idiolect_jobs_total{status="failed"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: "A training job of {{ $labels.style }} has failed."
      - alert: IdiolectCheckpointStale
        expr: >-
          max by (style) (idiolect_checkpoint_age_seconds) > 86400
          and max by (style) (delta(idiolect_pairs[1d])) > 10000
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Style {{ $labels.style }} gains pairs and has had no checkpoint for a day."
