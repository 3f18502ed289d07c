# AdvisoryLockDuplicated and AdvisoryLockInterrupted.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a read/write splitter sends the lock call to a replica
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="b",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="duplicated"}', values: _x2 1x2 stale}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-b:5432",lock="job",verdict="duplicated"}', values: _x2 1x2 stale}
      - {series: 'advisory_lock_verdict{instance="b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="duplicated"}', values: _x2 1x2 stale}
      - {series: 'advisory_lock_verdict{instance="b",db_cluster="billing",member="pg-b:5432",lock="job",verdict="duplicated"}', values: _x2 1x2 stale}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="duplicated",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x2 90x2 stale
      - series: 'advisory_lock_verdict_held_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="duplicated",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x2 90x2 stale
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-b:5432",lock="job",verdict="duplicated",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x2 20x2 stale
      - series: 'advisory_lock_verdict_held_seconds{instance="b",db_cluster="billing",member="pg-b:5432",lock="job",verdict="duplicated",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x2 20x2 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: AdvisoryLockDuplicated, exp_alerts: []}
      - eval_time: 2m
        alertname: AdvisoryLockDuplicated
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held on two servers at once
              description: |-
                Each server has its own locks, so the holders do not exclude each other.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 1m 30s
                - Key "42" in "app" on pg-b:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 20s
              runbook_url: docs/runbook.md#advisorylockduplicated
      - {eval_time: 9m, alertname: AdvisoryLockDuplicated, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockDuplicated",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: a duplicated key that nobody has named is only a warning
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="duplicated"}', values: 1x1 stale _x2 1x1}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-b:5432",lock="unnamed",verdict="duplicated"}', values: 1x1 stale _x2 1x1}
    alert_rule_test:
      - eval_time: 1m
        alertname: AdvisoryLockDuplicated
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: unnamed}
            exp_annotations:
              summary: Lock unnamed on billing is held on two servers at once
              description: |-
                Each server has its own locks, so the holders do not exclude each other. Run `advisory-lock-exporter locks` to see the holder.
                No rule names this key, so it may be a healthy leader. Before you end anything, see docs/first-week.md
              runbook_url: docs/runbook.md#advisorylockduplicated
    promql_expr_test:
      - expr: *pages
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockDuplicated",severity="warning",db_cluster="billing",lock="unnamed"}', value: 1}

  - name: a failover frees the lock of a running job, which two replicas report once, one of them late
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19 0x1 1x37}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="interrupted"}', values: _x21 1x14 stale}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="interrupted",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x21 1140x14 stale
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x19 0x1 1x37}
      - {series: 'advisory_lock_info{instance="b",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="interrupted"}', values: _x22 1x14 stale}
      - series: 'advisory_lock_verdict_held_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="interrupted",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x22 1140x14 stale
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-b:5432",lock="job"}', values: _x21 5+60x9}
    alert_rule_test:
      - {eval_time: 20m, alertname: AdvisoryLockInterrupted, exp_alerts: []}
      - eval_time: 21m
        alertname: AdvisoryLockInterrupted
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing was lost in a restart or failover
              description: |-
                The holder may still be working while another takes the lock, so the job may run twice.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 19m 0s
              runbook_url: docs/runbook.md#advisorylockinterrupted
      - eval_time: 35m
        alertname: AdvisoryLockInterrupted
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing was lost in a restart or failover
              description: |-
                The holder may still be working while another takes the lock, so the job may run twice.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 19m 0s
              runbook_url: docs/runbook.md#advisorylockinterrupted
      - {eval_time: 41m, alertname: AdvisoryLockInterrupted, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 59m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockInterrupted",severity="warning",db_cluster="billing",lock="job"}', value: 1}

  - name: a failover ends the alerts about a hold on the old primary, which has left the cluster
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 0 stale}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x4 stale}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x4 stale}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: 1x4 stale}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="interrupted"}', values: _x6 1x14 stale}
    alert_rule_test:
      - {eval_time: 6m, alertname: AdvisoryLockForgotten, exp_alerts: []}
      - {eval_time: 7m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockInterrupted",severity="warning",db_cluster="billing",lock="job"}', value: 1}

  - name: a second interruption, hours later, is a second alert
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="interrupted"}', values: _x20 1x14 stale _x114 1x14 stale}
    alert_rule_test:
      - eval_time: 150m
        alertname: AdvisoryLockInterrupted
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing was lost in a restart or failover
              description: |-
                The holder may still be working while another takes the lock, so the job may run twice. Run `advisory-lock-exporter history` to see the holder.
              runbook_url: docs/runbook.md#advisorylockinterrupted
    promql_expr_test:
      - expr: *pages
        eval_time: 199m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockInterrupted",severity="warning",db_cluster="billing",lock="job"}', value: 2}

  - name: a counter that is old, resets or vanishes is no interruption
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 3x19 0x19}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 2x19 stale}
    promql_expr_test:
      - expr: *pages
        eval_time: 39m
        exp_samples: []

  - name: 'a prepared transaction outlives a restart: forgotten, but not interrupted'
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 0 1x4}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x4 stale 1x4}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten",database="app",key="8",mode="exclusive",session="prepared:731",user="billing"}'
        values: 7200x4 stale 7560x4
    alert_rule_test:
      - eval_time: 6m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                The job may have ended without releasing the lock.
                - Key "8" in "app" on pg-a:5432: session prepared:731, user "billing", exclusive for 2h 6m 0s
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}
