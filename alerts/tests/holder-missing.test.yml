# AdvisoryLockHolderMissing.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a leader's connection dies
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x29}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x29}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x29}
      - {series: 'advisory_lock_min_holders{instance="a",db_cluster="billing",lock="scheduler"}', values: 1x29}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 1x4 0x9 1x14}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler",database="app",key="666,999",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 600x4 stale
    alert_rule_test:
      - {eval_time: 9m, alertname: AdvisoryLockHolderMissing, exp_alerts: []}
      - eval_time: 10m
        alertname: AdvisoryLockHolderMissing
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: scheduler}
            exp_annotations:
              summary: Lock scheduler on billing has too few holders
              description: |-
                0 holding, at least 1 expected. The work that it guards is probably not running.
                - Key "666,999" on pg-a:5432 was held by session 4711, first seen as application "worker"
              runbook_url: docs/runbook.md#advisorylockholdermissing
      - {eval_time: 19m, alertname: AdvisoryLockHolderMissing, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockHolderMissing",severity="critical",db_cluster="billing",lock="scheduler"}', value: 1}

  - name: two replicas do not count one holder twice
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x7}
      - {series: 'advisory_lock_info{instance="b",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x7}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_min_holders{instance="a",db_cluster="billing",lock="scheduler"}', values: 2x7}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 1x7}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_member_primary{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_min_holders{instance="b",db_cluster="billing",lock="scheduler"}', values: 2x7}
      - {series: 'advisory_lock_holders{instance="b",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 1x7}
    alert_rule_test:
      - eval_time: 7m
        alertname: AdvisoryLockHolderMissing
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: scheduler}
            exp_annotations:
              summary: Lock scheduler on billing has too few holders
              description: |-
                1 holding, at least 2 expected. The work that it guards is probably not running.
              runbook_url: docs/runbook.md#advisorylockholdermissing
    promql_expr_test:
      - expr: *pages
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockHolderMissing",severity="critical",db_cluster="billing",lock="scheduler"}', value: 1}

  - name: holders on different members add up
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x7}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_min_holders{instance="a",db_cluster="billing",lock="scheduler"}', values: 2x7}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 1x7}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 1x7}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 0x7}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-b:5432",lock="scheduler"}', values: 1x7}
    promql_expr_test:
      - expr: *pages
        eval_time: 7m
        exp_samples: []

  - name: nothing is missing while the primary is merely unreachable
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x19}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x1 0x17}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x1 stale}
      - {series: 'advisory_lock_min_holders{instance="a",db_cluster="billing",lock="scheduler"}', values: 1x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 1x1 stale}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 1x19}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 0x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-b:5432",lock="scheduler"}', values: 0x19}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockMemberDown",severity="warning",db_cluster="billing",member="pg-a:5432"}', value: 1}

  - name: a leader that does not follow a failover is missing
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x19}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x1 0x17}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x1 stale}
      - {series: 'advisory_lock_min_holders{instance="a",db_cluster="billing",lock="scheduler"}', values: 1x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 1x1 stale}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 1x19}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 0x2 1x16}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-b:5432",lock="scheduler"}', values: 0x19}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockMemberDown",severity="warning",db_cluster="billing",member="pg-a:5432"}', value: 1}
          - {labels: '{alertname="AdvisoryLockHolderMissing",severity="critical",db_cluster="billing",lock="scheduler"}', value: 1}

  - name: a primary that may be hiding holders is not judged, even beside another writable member
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x13}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x13}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x13}
      - {series: 'advisory_lock_min_holders{instance="a",db_cluster="billing",lock="scheduler"}', values: 1x13}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 0x13}
      - {series: 'advisory_lock_member_problem{instance="a",db_cluster="billing",member="pg-a:5432",reason="truncated"}', values: 1x6 stale}
      - {series: 'advisory_lock_member_problem{instance="a",db_cluster="billing",member="pg-a:5432",reason="instrumentation"}', values: _x7 1x6}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 1x13}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 1x13}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-b:5432",lock="scheduler"}', values: 0x13}
    promql_expr_test:
      - expr: *pages
        eval_time: 13m
        exp_samples: []

  - name: one replica with a whole view is enough to judge, and so is a view that lacks only a privilege
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x7}
      - {series: 'advisory_lock_info{instance="b",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x7}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_min_holders{instance="a",db_cluster="billing",lock="scheduler"}', values: 1x7}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 0x7}
      - {series: 'advisory_lock_member_problem{instance="a",db_cluster="billing",member="pg-a:5432",reason="truncated"}', values: 1x7}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_member_primary{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_min_holders{instance="b",db_cluster="billing",lock="scheduler"}', values: 1x7}
      - {series: 'advisory_lock_holders{instance="b",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 0x7}
      - {series: 'advisory_lock_member_problem{instance="b",db_cluster="billing",member="pg-a:5432",reason="privilege"}', values: 1x7}
    promql_expr_test:
      - expr: *pages
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockHolderMissing",severity="critical",db_cluster="billing",lock="scheduler"}', value: 1}

  - name: a replica that misses the leader is overruled by one that sees it
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x7}
      - {series: 'advisory_lock_info{instance="b",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x7}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_min_holders{instance="a",db_cluster="billing",lock="scheduler"}', values: 1x7}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 1x7}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_member_primary{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x7}
      - {series: 'advisory_lock_min_holders{instance="b",db_cluster="billing",lock="scheduler"}', values: 1x7}
      - {series: 'advisory_lock_holders{instance="b",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 0x7}
    promql_expr_test:
      - expr: *pages
        eval_time: 7m
        exp_samples: []
