# An alert that is firing neither resolves nor pages again when the exporter is replaced.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a lock leaked on a busy connection stays forgotten and blocking through a rollout of both replicas
    # The old pods go at 8m and 10m. The new ones come at 13m and 14m, and must watch for 90m before the hold is overdue to them.
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_member_up{namespace="prod",instance="old-a",db_cluster="billing",member="pg-a:5432"}', values: 1x7 stale}
      - {series: 'advisory_lock_hold_limit_seconds{namespace="prod",instance="old-a",db_cluster="billing",lock="job"}', values: 5400x7 stale}
      - {series: 'advisory_lock_holders{namespace="prod",instance="old-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x7 stale}
      - {series: 'advisory_lock_held_age_seconds{namespace="prod",instance="old-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 9000x7 stale}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{namespace="prod",instance="old-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 9010x7 stale}
      - {series: 'advisory_lock_overdue_holds{namespace="prod",instance="old-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x7 stale}
      - {series: 'advisory_lock_waiters{namespace="prod",instance="old-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x7 stale}
      - {series: 'advisory_lock_overdue_waiters{namespace="prod",instance="old-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x7 stale}
      - {series: 'advisory_lock_member_up{namespace="prod",instance="old-b",db_cluster="billing",member="pg-a:5432"}', values: 1x9 stale}
      - {series: 'advisory_lock_hold_limit_seconds{namespace="prod",instance="old-b",db_cluster="billing",lock="job"}', values: 5400x9 stale}
      - {series: 'advisory_lock_holders{namespace="prod",instance="old-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x9 stale}
      - {series: 'advisory_lock_held_age_seconds{namespace="prod",instance="old-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 9000x9 stale}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{namespace="prod",instance="old-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 9010x9 stale}
      - {series: 'advisory_lock_overdue_holds{namespace="prod",instance="old-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x9 stale}
      - {series: 'advisory_lock_waiters{namespace="prod",instance="old-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x9 stale}
      - {series: 'advisory_lock_overdue_waiters{namespace="prod",instance="old-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x9 stale}
      - {series: 'advisory_lock_member_up{namespace="prod",instance="new-a",db_cluster="billing",member="pg-a:5432"}', values: _x12 0 1x111}
      - {series: 'advisory_lock_hold_limit_seconds{namespace="prod",instance="new-a",db_cluster="billing",lock="job"}', values: _x12 5400x112}
      - {series: 'advisory_lock_holders{namespace="prod",instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x13 1x106 0x4}
      - {series: 'advisory_lock_held_age_seconds{namespace="prod",instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x13 0+60x106 0x4}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{namespace="prod",instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x13 20000+60x106 0x4}
      - {series: 'advisory_lock_overdue_holds{namespace="prod",instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x13 0x90 1x15 0x4}
      - {series: 'advisory_lock_waiters{namespace="prod",instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x13 0x19 1 0x39 1 0x34 1 0x13}
      - {series: 'advisory_lock_overdue_waiters{namespace="prod",instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x13 0x96 1 0x13}
      - {series: 'advisory_lock_member_up{namespace="prod",instance="new-b",db_cluster="billing",member="pg-a:5432"}', values: _x13 0 1x110}
      - {series: 'advisory_lock_hold_limit_seconds{namespace="prod",instance="new-b",db_cluster="billing",lock="job"}', values: _x13 5400x111}
      - {series: 'advisory_lock_holders{namespace="prod",instance="new-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x14 1x105 0x4}
      - {series: 'advisory_lock_held_age_seconds{namespace="prod",instance="new-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x14 0+60x105 0x4}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{namespace="prod",instance="new-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x14 20000+60x105 0x4}
      - {series: 'advisory_lock_overdue_holds{namespace="prod",instance="new-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x14 0x90 1x14 0x4}
      - {series: 'advisory_lock_waiters{namespace="prod",instance="new-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x14 0x19 1 0x39 1 0x34 1 0x12}
      - {series: 'advisory_lock_overdue_waiters{namespace="prod",instance="new-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x14 0x96 1 0x12}
      - series: 'advisory_lock_key_held_age_seconds{namespace="prod",instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x14 60+60x4 stale
    alert_rule_test:
      - eval_time: 15m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, namespace: prod, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                Held for at least 2m 0s on pg-a:5432 (limit 1h 30m 0s), 0 waiting. The exporter cannot tell the full age, as after a restart.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 2m 0s
              runbook_url: docs/runbook.md#advisorylockforgotten
      - eval_time: 11m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Sessions are stuck behind lock job on billing
              description: |-
                The lock was held when its server was last seen. No exporter sees that server now.
              runbook_url: docs/runbook.md#advisorylockblocking
      - eval_time: 119m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, namespace: prod, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                Held for at least 1h 46m 0s on pg-a:5432 (limit 1h 30m 0s), 0 waiting. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockforgotten
      - eval_time: 119m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Sessions are stuck behind lock job on billing
              description: |-
                Nobody waits at this moment, but sessions have been waiting and giving up. Held for at least 1h 46m 0s on pg-a:5432. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockblocking
      - {eval_time: 120m, alertname: AdvisoryLockForgotten, exp_alerts: []}
      - {eval_time: 120m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 124m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",namespace="prod",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",namespace="prod",db_cluster="billing",lock="job"}', value: 1}

  - name: a lock that is released during the rollout resolves with the first new sample
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 stale}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="job"}', values: 60x4 stale}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 610x4 stale}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x4 stale}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: _x8 1x4}
      - {series: 'advisory_lock_hold_limit_seconds{instance="b",db_cluster="billing",lock="job"}', values: _x8 60x4}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x8 0x4}
      - {series: 'advisory_lock_overdue_holds{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x8 0x4}
    alert_rule_test:
      - eval_time: 7m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                The lock was held when its server was last seen. No exporter sees that server now.
              runbook_url: docs/runbook.md#advisorylockforgotten
      - {eval_time: 8m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}

  - name: every other alert outlasts a rollout with three minutes of no scrapes
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{job="locks",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19 stale}
      - {series: 'advisory_lock_member_primary{job="locks",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19 stale}
      - {series: 'advisory_lock_holders{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 90x19 stale}
      - {series: 'advisory_lock_min_holders{job="locks",instance="a",db_cluster="billing",lock="job"}', values: 91x19 stale}
      - {series: 'advisory_lock_member_lock_table_capacity{job="locks",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 100x19 stale}
      - {series: 'advisory_lock_duplicated_keys{job="locks",instance="a",db_cluster="billing",lock="job"}', values: 1x19 stale}
      - {series: 'advisory_lock_exporter_config_last_reload_successful{job="locks",instance="a"}', values: 0x19 stale}
      - {series: 'advisory_lock_member_problem{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",reason="privilege"}', values: 1x19 stale}
      - {series: 'advisory_lock_member_up{job="locks",instance="a",db_cluster="billing",member="pg-b:5432"}', values: 0x19 stale}
      - {series: 'advisory_lock_member_up{job="locks",instance="b",db_cluster="billing",member="pg-a:5432"}', values: _x23 1x19}
      - {series: 'advisory_lock_member_primary{job="locks",instance="b",db_cluster="billing",member="pg-a:5432"}', values: _x23 1x19}
      - {series: 'advisory_lock_holders{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x23 90x19}
      - {series: 'advisory_lock_min_holders{job="locks",instance="b",db_cluster="billing",lock="job"}', values: _x23 91x19}
      - {series: 'advisory_lock_member_lock_table_capacity{job="locks",instance="b",db_cluster="billing",member="pg-a:5432"}', values: _x23 100x19}
      - {series: 'advisory_lock_duplicated_keys{job="locks",instance="b",db_cluster="billing",lock="job"}', values: _x23 1x19}
      - {series: 'advisory_lock_exporter_config_last_reload_successful{job="locks",instance="b"}', values: _x23 0x19}
      - {series: 'advisory_lock_member_problem{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",reason="privilege"}', values: _x23 1x19}
      - {series: 'advisory_lock_member_up{job="locks",instance="b",db_cluster="billing",member="pg-b:5432"}', values: _x23 0x19}
      - {series: 'advisory_lock_blocked_age_seconds{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 400x19 stale}
      - {series: 'advisory_lock_blocked_age_seconds{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x23 0+60x19}
      - {series: 'advisory_lock_interrupted_holds_total{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x18 1 stale}
      - {series: 'advisory_lock_interrupted_holds_total{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x23 0x19}
    promql_expr_test:
      - expr: *pages
        eval_time: 42m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockHolderBlocksSessions",severity="critical",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockHolderMissing",severity="critical",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockDuplicated",severity="critical",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockInterrupted",severity="warning",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockTableFilling",severity="warning",db_cluster="billing",member="pg-a:5432"}', value: 1}
          - {labels: '{alertname="AdvisoryLockTableFilling",severity="critical",db_cluster="billing",member="pg-a:5432"}', value: 1}
          - {labels: '{alertname="AdvisoryLockMemberDegraded",severity="warning",db_cluster="billing",member="pg-a:5432"}', value: 1}
          - {labels: '{alertname="AdvisoryLockMemberDown",severity="warning",db_cluster="billing",member="pg-b:5432"}', value: 1}
          - {labels: '{alertname="AdvisoryLockConfigReloadFailed",severity="warning",job="locks"}', value: 1}
