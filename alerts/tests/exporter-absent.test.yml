# AdvisoryLockExporterAbsent.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: no exporter has ever been scraped
    interval: 1m
    input_series:
      - {series: 'advisory_lock_exporter_build_info{instance="a"}', values: _x8 1x4}
    alert_rule_test:
      - {eval_time: 4m, alertname: AdvisoryLockExporterAbsent, exp_alerts: []}
      - eval_time: 5m
        alertname: AdvisoryLockExporterAbsent
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No advisory-lock-exporter is being scraped
              description: |-
                The exporter is down or Prometheus cannot scrape it, so a forgotten lock raises no alert.
              runbook_url: docs/runbook.md#advisorylockexporterabsent
      - {eval_time: 8m, alertname: AdvisoryLockExporterAbsent, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[26h:1m]))
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockExporterAbsent",severity="warning"}', value: 1}

  - name: the only exporter goes, and comes back
    interval: 1m
    input_series:
      - {series: 'advisory_lock_exporter_build_info{instance="a"}', values: 1x4 stale _x59 1x4}
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x4 stale _x59 1x4}
    alert_rule_test:
      - {eval_time: 9m, alertname: AdvisoryLockExporterAbsent, exp_alerts: []}
      - eval_time: 64m
        alertname: AdvisoryLockExporterAbsent
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing}
            exp_annotations:
              summary: No advisory-lock-exporter reports on billing
              description: |-
                The exporter is down or Prometheus cannot scrape it, so a forgotten lock raises no alert.
              runbook_url: docs/runbook.md#advisorylockexporterabsent
      - {eval_time: 65m, alertname: AdvisoryLockExporterAbsent, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 69m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockExporterAbsent",severity="warning",db_cluster="billing"}', value: 1}

  - name: one shard of a job goes for good, and is remembered for a day
    interval: 1m
    input_series:
      - {series: 'advisory_lock_exporter_build_info{namespace="prod",job="locks",instance="a"}', values: 1x4 stale}
      - {series: 'advisory_lock_cluster_info{namespace="prod",job="locks",instance="a",db_cluster="billing"}', values: 1x4 stale}
      - {series: 'advisory_lock_exporter_build_info{namespace="prod",job="locks",instance="b"}', values: 1x1499}
      - {series: 'advisory_lock_cluster_info{namespace="prod",job="locks",instance="b",db_cluster="shop"}', values: 1x1499}
    alert_rule_test:
      - eval_time: 1440m
        alertname: AdvisoryLockExporterAbsent
        exp_alerts:
          - exp_labels: {severity: warning, namespace: prod, db_cluster: billing}
            exp_annotations:
              summary: No advisory-lock-exporter reports on billing
              description: |-
                The exporter is down or Prometheus cannot scrape it, so a forgotten lock raises no alert.
              runbook_url: docs/runbook.md#advisorylockexporterabsent
      - {eval_time: 1455m, alertname: AdvisoryLockExporterAbsent, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 1499m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockExporterAbsent",severity="warning",namespace="prod",db_cluster="billing"}', value: 1}

  - name: one of two replicas goes, or a cluster moves to another shard
    interval: 1m
    input_series:
      - {series: 'advisory_lock_exporter_build_info{instance="a"}', values: 1x4 stale}
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x4 stale}
      - {series: 'advisory_lock_exporter_build_info{instance="b"}', values: 1x29}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing"}', values: _x7 1x22}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples: []

  - name: a reload removes a cluster
    interval: 1m
    input_series:
      - {series: 'advisory_lock_exporter_build_info{instance="a"}', values: 1x29}
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x4 stale}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples: []

  - name: a cluster that a reload removed between two rollouts is not missed
    interval: 1m
    input_series:
      - {series: 'advisory_lock_exporter_build_info{instance="a"}', values: 1x4 stale}
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x4 stale}
      - {series: 'advisory_lock_exporter_build_info{instance="b"}', values: _x4 1x15 stale}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing"}', values: _x4 1x5 stale}
      - {series: 'advisory_lock_exporter_build_info{instance="c"}', values: _x19 1x30}
    promql_expr_test:
      - expr: *pages
        eval_time: 49m
        exp_samples: []
