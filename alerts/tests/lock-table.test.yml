# AdvisoryLockTableFilling.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a job queue leaks locks until the table is nearly full
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x29}
      - {series: 'advisory_lock_member_lock_table_capacity{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 10000x29}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="que_jobs"}', values: 3000x4 4000x9 7000x4 0x9}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 2000x29}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="que_jobs",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 600x19
    alert_rule_test:
      - {eval_time: 9m, alertname: AdvisoryLockTableFilling, exp_alerts: []}
      - eval_time: 10m
        alertname: AdvisoryLockTableFilling
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, member: 'pg-a:5432'}
            exp_annotations:
              summary: The lock table of pg-a:5432 in billing is filling up
              description: |-
                Advisory locks take 60% of its nominal capacity. Once it is full, PostgreSQL refuses writes and new connections. Lock que_jobs has 4000 holds. The oldest listed is key "42", held by session 4711 for 10m 0s.
              runbook_url: docs/runbook.md#advisorylocktablefilling
      - eval_time: 16m
        alertname: AdvisoryLockTableFilling
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, member: 'pg-a:5432'}
            exp_annotations:
              summary: The lock table of pg-a:5432 in billing is filling up
              description: |-
                Advisory locks take 90% of its nominal capacity. Once it is full, PostgreSQL refuses writes and new connections. Lock que_jobs has 7000 holds. The oldest listed is key "42", held by session 4711 for 10m 0s.
              runbook_url: docs/runbook.md#advisorylocktablefilling
          - exp_labels: {severity: critical, db_cluster: billing, member: 'pg-a:5432'}
            exp_annotations:
              summary: The lock table of pg-a:5432 in billing is filling up
              description: |-
                Advisory locks take 90% of its nominal capacity. Once it is full, PostgreSQL refuses writes and new connections. Lock que_jobs has 7000 holds. The oldest listed is key "42", held by session 4711 for 10m 0s.
              runbook_url: docs/runbook.md#advisorylocktablefilling
      - {eval_time: 24m, alertname: AdvisoryLockTableFilling, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockTableFilling",severity="warning",db_cluster="billing",member="pg-a:5432"}', value: 1}
          - {labels: '{alertname="AdvisoryLockTableFilling",severity="critical",db_cluster="billing",member="pg-a:5432"}', value: 1}

  - name: a full table is critical even when it keeps the exporter out
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 0x3}
      - {series: 'advisory_lock_member_problem{instance="a",db_cluster="billing",member="pg-a:5432",reason="lock_table_full"}', values: 1x3}
    alert_rule_test:
      - {eval_time: 0m, alertname: AdvisoryLockTableFilling, exp_alerts: []}
      - eval_time: 1m
        alertname: AdvisoryLockTableFilling
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, member: 'pg-a:5432'}
            exp_annotations:
              summary: The lock table of pg-a:5432 in billing is filling up
              description: |-
                The table is full, or about to be. Once it is full, PostgreSQL refuses writes and new connections.
              runbook_url: docs/runbook.md#advisorylocktablefilling
    promql_expr_test:
      - expr: *pages
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockTableFilling",severity="critical",db_cluster="billing",member="pg-a:5432"}', value: 1}

  - name: two replicas do not double the use
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x9}
      - {series: 'advisory_lock_member_lock_table_capacity{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 10000x9}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="que_jobs"}', values: 4500x9}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x9}
      - {series: 'advisory_lock_member_lock_table_capacity{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 10000x9}
      - {series: 'advisory_lock_holders{instance="b",db_cluster="billing",member="pg-a:5432",lock="que_jobs"}', values: 4500x9}
    promql_expr_test:
      - expr: *pages
        eval_time: 9m
        exp_samples: []
