# An alert that is firing neither resolves nor pages again when the exporter is replaced.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a lock leaked on a busy connection stays forgotten and blocking through a rollout of both replicas
    # The old pods go at 8m and 10m. The new ones come at 13m and 14m, and have the verdicts from the saved state.
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_member_up{instance="old-a",db_cluster="billing",member="pg-a:5432"}', values: 1x7 stale}
      - {series: 'advisory_lock_info{instance="old-a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x7 stale}
      - {series: 'advisory_lock_waiters{instance="old-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x7 stale}
      - {series: 'advisory_lock_verdict{instance="old-a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x7 stale}
      - {series: 'advisory_lock_verdict{instance="old-a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: 1x7 stale}
      - {series: 'advisory_lock_member_up{instance="old-b",db_cluster="billing",member="pg-a:5432"}', values: 1x9 stale}
      - {series: 'advisory_lock_info{instance="old-b",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x9 stale}
      - {series: 'advisory_lock_waiters{instance="old-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x9 stale}
      - {series: 'advisory_lock_verdict{instance="old-b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x9 stale}
      - {series: 'advisory_lock_verdict{instance="old-b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: 1x9 stale}
      - {series: 'advisory_lock_member_up{instance="new-a",db_cluster="billing",member="pg-a:5432"}', values: _x13 0 1x120}
      - {series: 'advisory_lock_info{instance="new-a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: _x13 1x120}
      - {series: 'advisory_lock_waiters{instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x14 1x105 0x4}
      - {series: 'advisory_lock_verdict{instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: _x14 1x105 stale}
      - {series: 'advisory_lock_verdict{instance="new-a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: _x14 1x105 stale}
      - {series: 'advisory_lock_member_up{instance="new-b",db_cluster="billing",member="pg-a:5432"}', values: _x14 0 1x120}
      - {series: 'advisory_lock_info{instance="new-b",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: _x14 1x120}
      - {series: 'advisory_lock_waiters{instance="new-b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x15 1x104 0x4}
      - {series: 'advisory_lock_verdict{instance="new-b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: _x15 1x104 stale}
      - {series: 'advisory_lock_verdict{instance="new-b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: _x15 1x104 stale}
    alert_rule_test:
      - eval_time: 11m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Sessions are stuck behind lock job on billing
              description: |-
                The hold has just ended, or no exporter sees its server now. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockblocking
      - eval_time: 15m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                The job may have ended without releasing the lock. 1 waiting. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockforgotten
      - eval_time: 119m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Sessions are stuck behind lock job on billing
              description: |-
                A deploy or a job is probably hanging. 1 waiting. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockblocking
      - {eval_time: 120m, alertname: AdvisoryLockForgotten, exp_alerts: []}
      - {eval_time: 120m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 124m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: a lock that is released during the rollout resolves with the first new sample
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 stale}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x4 stale}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x4 stale}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: _x8 1x4}
      - {series: 'advisory_lock_info{instance="b",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: _x8 1x4}
    alert_rule_test:
      - eval_time: 7m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                The hold has just ended, or no exporter sees its server now. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockforgotten
      - {eval_time: 8m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}

  - name: a restart soon after a change of severity does not bring the old one back
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x7 stale _x1 1x4}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x4 stale}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="warning"}', values: _x5 1x2 stale _x1 1x4}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x7 stale _x1 1x4}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: 1x7 stale _x1 1x4}
    promql_expr_test:
      - expr: *pages
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockBlocking",severity="warning",db_cluster="billing",lock="job"}', value: 1}

  - name: every other alert outlasts a rollout with three minutes of no scrapes
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{job="locks",instance="a",db_cluster="billing"}', values: 1x19 stale}
      - {series: 'advisory_lock_cluster_info{job="locks",instance="b",db_cluster="billing"}', values: _x23 1x19}
      - {series: 'advisory_lock_info{job="locks",instance="a",db_cluster="billing",lock="job",kind="leader",severity="critical"}', values: 1x19 stale}
      - {series: 'advisory_lock_info{job="locks",instance="b",db_cluster="billing",lock="job",kind="leader",severity="critical"}', values: _x23 1x19}
      - {series: 'advisory_lock_member_up{job="locks",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19 stale}
      - {series: 'advisory_lock_member_primary{job="locks",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19 stale}
      - {series: 'advisory_lock_holders{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 90x19 stale}
      - {series: 'advisory_lock_min_holders{job="locks",instance="a",db_cluster="billing",lock="job"}', values: 91x19 stale}
      - {series: 'advisory_lock_member_lock_table_capacity{job="locks",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 100x19 stale}
      - {series: 'advisory_lock_exporter_config_last_reload_successful{job="locks",instance="a"}', values: 0x19 stale}
      - {series: 'advisory_lock_member_problem{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",reason="privilege"}', values: 1x19 stale}
      - {series: 'advisory_lock_member_up{job="locks",instance="a",db_cluster="billing",member="pg-b:5432"}', values: 0x19 stale}
      - {series: 'advisory_lock_member_up{job="locks",instance="b",db_cluster="billing",member="pg-a:5432"}', values: _x23 1x19}
      - {series: 'advisory_lock_member_primary{job="locks",instance="b",db_cluster="billing",member="pg-a:5432"}', values: _x23 1x19}
      - {series: 'advisory_lock_holders{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x23 90x19}
      - {series: 'advisory_lock_min_holders{job="locks",instance="b",db_cluster="billing",lock="job"}', values: _x23 91x19}
      - {series: 'advisory_lock_member_lock_table_capacity{job="locks",instance="b",db_cluster="billing",member="pg-a:5432"}', values: _x23 100x19}
      - {series: 'advisory_lock_exporter_config_last_reload_successful{job="locks",instance="b"}', values: _x23 0x19}
      - {series: 'advisory_lock_member_problem{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",reason="privilege"}', values: _x23 1x19}
      - {series: 'advisory_lock_member_up{job="locks",instance="b",db_cluster="billing",member="pg-b:5432"}', values: _x23 0x19}
      - {series: 'advisory_lock_verdict{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="duplicated"}', values: 1x19 stale}
      - {series: 'advisory_lock_verdict{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocks_sessions"}', values: 1x19 stale}
      - {series: 'advisory_lock_verdict{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="interrupted"}', values: 1x19 stale}
      - {series: 'advisory_lock_waiters{job="locks",instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x19 stale}
      - {series: 'advisory_lock_member_max_connections{job="locks",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19 stale}
      - {series: 'advisory_lock_cluster_problem{job="locks",instance="a",db_cluster="billing",reason="no_primary"}', values: 1x19 stale}
      - {series: 'advisory_lock_cluster_problem{job="locks",instance="a",db_cluster="billing",reason="discovery"}', values: 1x19 stale}
      - {series: 'advisory_lock_verdict{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="duplicated"}', values: _x23 1x19}
      - {series: 'advisory_lock_verdict{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocks_sessions"}', values: _x23 1x19}
      - {series: 'advisory_lock_verdict{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="interrupted"}', values: _x23 1x19}
      - {series: 'advisory_lock_waiters{job="locks",instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: _x23 1x19}
      - {series: 'advisory_lock_member_max_connections{job="locks",instance="b",db_cluster="billing",member="pg-a:5432"}', values: _x23 1x19}
      - {series: 'advisory_lock_cluster_problem{job="locks",instance="b",db_cluster="billing",reason="no_primary"}', values: _x23 1x19}
      - {series: 'advisory_lock_cluster_problem{job="locks",instance="b",db_cluster="billing",reason="discovery"}', values: _x23 1x19}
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
          - {labels: '{alertname="AdvisoryLockConvoy",severity="critical",db_cluster="billing",member="pg-a:5432"}', value: 1}
          - {labels: '{alertname="AdvisoryLockNoPrimary",severity="warning",db_cluster="billing"}', value: 1}
          - {labels: '{alertname="AdvisoryLockDiscoveryFailing",severity="warning",db_cluster="billing"}', value: 1}
