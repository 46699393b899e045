# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="idiolect"}', values: 1+0x30 }
      - { series: 'idiolect_stage_lag{stage="gate"}', values: 5+0x30 }
      - { series: 'idiolect_stage_records_total{stage="gate",outcome="done"}', values: 7+0x30 }
      - { series: 'idiolect_stage_lag{stage="invert"}', values: 900+0x30 }
      - { series: 'idiolect_stage_records_total{stage="invert",outcome="done"}', values: 0+60x30 }
      - { series: 'idiolect_stage_lag{stage="finetune"}', values: 1+0x30 }
      - { series: 'idiolect_stage_records_total{stage="finetune",outcome="done"}', values: 0+0x30 }
      - { series: 'idiolect_rejections_total{style="bad",reason="empty"}', values: 0+50x30 }
      - { series: 'idiolect_pairs{style="bad"}', values: 0+5x30 }
      - { series: 'idiolect_rejections_total{style="good",reason="empty"}', values: 0+50x30 }
      - { series: 'idiolect_pairs{style="good"}', values: 0+500x30 }
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 25m
        exp_samples:
          - { labels: 'ALERTS{alertname="IdiolectStageStuck",alertstate="firing",severity="critical",stage="gate"}', value: 1 }
          - { labels: 'ALERTS{alertname="IdiolectManyRejections",alertstate="firing",severity="warning",style="bad"}', value: 1 }
