# AdvisoryLockDuplicated and AdvisoryLockInterrupted.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a read/write splitter sends the lock call to a replica
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_duplicated_keys{instance="a",db_cluster="billing",lock="nightly"}', values: 0x1 1x2 0x9}
      - {series: 'advisory_lock_duplicated_keys{instance="b",db_cluster="billing",lock="nightly"}', values: 0x1 1x2 0x9}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 90x4
      - series: 'advisory_lock_key_held_age_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="nightly",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 90x4
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-b:5432",lock="nightly",database="app",key="42",mode="exclusive",session="88",user="billing",application="worker",client="10.0.0.7"}'
        values: 20x4
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly",database="app",key="43",mode="exclusive",session="5",user="billing",application="worker",client="10.0.0.7"}'
        values: 500x4
    alert_rule_test:
      - {eval_time: 1m, alertname: AdvisoryLockDuplicated, exp_alerts: []}
      - eval_time: 2m
        alertname: AdvisoryLockDuplicated
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing is held on two servers at once
              description: |-
                1 key is held on more than one member, so the holders do not exclude each other.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 1m 30s
                - Key "42" in "app" on pg-b:5432: session 88, user "billing", application "worker", client 10.0.0.7, exclusive for 20s
              runbook_url: docs/runbook.md#advisorylockduplicated
      - {eval_time: 11m, alertname: AdvisoryLockDuplicated, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockDuplicated",severity="critical",db_cluster="billing",lock="nightly"}', value: 1}

  - name: a duplicated key that nobody has named is only a warning
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_duplicated_keys{instance="a",db_cluster="billing",lock="unnamed"}', values: 2x1 0x2 1x1}
    alert_rule_test:
      - eval_time: 1m
        alertname: AdvisoryLockDuplicated
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: unnamed}
            exp_annotations:
              summary: Lock unnamed on billing is held on two servers at once
              description: |-
                2 keys are held on more than one member, so the holders do not exclude each other. Run `advisory-lock-exporter locks` to see the holders.
              runbook_url: docs/runbook.md#advisorylockduplicated
    promql_expr_test:
      - expr: *pages
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockDuplicated",severity="warning",db_cluster="billing",lock="unnamed"}', value: 1}

  - name: a failover frees the lock of a running job, which two replicas report once
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19 0x1 1x37}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 0x20 1x38}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 0+60x19 stale
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x19 0x1 1x37}
      - {series: 'advisory_lock_interrupted_holds_total{instance="b",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 0x20 1x38}
      - series: 'advisory_lock_key_held_age_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="nightly",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 0+60x19 stale
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-b:5432",lock="nightly",database="app",key="42",mode="exclusive",session="88",user="billing",application="worker",client="10.0.0.7"}'
        values: _x21 0+60x9
    alert_rule_test:
      - {eval_time: 20m, alertname: AdvisoryLockInterrupted, exp_alerts: []}
      - eval_time: 22m
        alertname: AdvisoryLockInterrupted
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing was lost in a restart or failover
              description: |-
                The holder may still be working while another takes the lock, so the job may run twice. The exporter's log names the holder under event=interrupted.
                - Key "42" in "app" on pg-a:5432 was held by session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 19m 0s
              runbook_url: docs/runbook.md#advisorylockinterrupted
      - eval_time: 45m
        alertname: AdvisoryLockInterrupted
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing was lost in a restart or failover
              description: |-
                The holder may still be working while another takes the lock, so the job may run twice. The exporter's log names the holder under event=interrupted.
              runbook_url: docs/runbook.md#advisorylockinterrupted
      - {eval_time: 53m, alertname: AdvisoryLockInterrupted, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 59m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockInterrupted",severity="warning",db_cluster="billing",lock="nightly"}', value: 1}

  - name: the first notification names the holder although the other replica has not caught up
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x3}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 0x1 1x1}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 90x1 stale
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x3}
      - {series: 'advisory_lock_interrupted_holds_total{instance="b",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 0x2 1}
      - series: 'advisory_lock_key_held_age_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="nightly",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 90x2 stale
    alert_rule_test:
      - eval_time: 2m
        alertname: AdvisoryLockInterrupted
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing was lost in a restart or failover
              description: |-
                The holder may still be working while another takes the lock, so the job may run twice. The exporter's log names the holder under event=interrupted.
                - Key "42" in "app" on pg-a:5432 was held by session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 1m 30s
              runbook_url: docs/runbook.md#advisorylockinterrupted
    promql_expr_test:
      - expr: *pages
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockInterrupted",severity="warning",db_cluster="billing",lock="nightly"}', value: 1}

  - name: a second interruption, hours later, is a second alert
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x199}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 0x19 1x129 2x49}
    alert_rule_test:
      - eval_time: 150m
        alertname: AdvisoryLockInterrupted
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing was lost in a restart or failover
              description: |-
                The holder may still be working while another takes the lock, so the job may run twice. The exporter's log names the holder under event=interrupted.
              runbook_url: docs/runbook.md#advisorylockinterrupted
    promql_expr_test:
      - expr: *pages
        eval_time: 199m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockInterrupted",severity="warning",db_cluster="billing",lock="nightly"}', value: 2}

  - name: a counter that is first scraped above zero counts
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x69}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: _x30 1x39}
      - {series: 'process_start_time_seconds{instance="a"}', values: -86400x69}
    alert_rule_test:
      - {eval_time: 62m, alertname: AdvisoryLockInterrupted, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 69m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockInterrupted",severity="warning",db_cluster="billing",lock="flyway"}', value: 1}

  - name: an interruption just after the exporter restarts counts, although the counter looks unchanged
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x59}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 1x59}
      - {series: 'process_start_time_seconds{instance="a"}', values: -86400x19 1170x39}
    alert_rule_test:
      - {eval_time: 19m, alertname: AdvisoryLockInterrupted, exp_alerts: []}
      - eval_time: 20m
        alertname: AdvisoryLockInterrupted
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing was lost in a restart or failover
              description: |-
                The holder may still be working while another takes the lock, so the job may run twice. The exporter's log names the holder under event=interrupted.
              runbook_url: docs/runbook.md#advisorylockinterrupted
      - {eval_time: 52m, alertname: AdvisoryLockInterrupted, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 59m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockInterrupted",severity="warning",db_cluster="billing",lock="nightly"}', value: 1}

  - name: a counter that resets to zero or vanishes is no interruption
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x39}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 3x19 0x19}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 2x19 stale}
      - {series: 'process_start_time_seconds{instance="a"}', values: -86400x19 1170x19}
    promql_expr_test:
      - expr: *pages
        eval_time: 39m
        exp_samples: []

  - name: an old count is not news to a new Prometheus, after failed scrapes or under a new job name
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432",job="old"}', values: 1x19 stale _x2 1x19 stale}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly",job="old"}', values: 3x19 stale _x2 3x19 stale}
      - {series: 'process_start_time_seconds{instance="a",job="old"}', values: -86400x19 stale _x2 -86400x19 stale}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432",job="new"}', values: _x43 1x19}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly",job="new"}', values: _x43 3x19}
      - {series: 'process_start_time_seconds{instance="a",job="new"}', values: _x43 -86400x19}
    promql_expr_test:
      - expr: *pages
        eval_time: 62m
        exp_samples: []

  - name: 'a prepared transaction outlives a restart: forgotten, but not interrupted'
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 0 1x4}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x10}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x4 stale 1x4}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x4 stale 0x4}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 7200x4 stale 7560x4}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1e9x4 stale 1e9x4}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x4 stale 1x4}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x10}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="8",mode="exclusive",session="prepared:731",user="billing"}'
        values: 7200x4 stale 7560x4
    alert_rule_test:
      - eval_time: 6m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: unnamed}
            exp_annotations:
              summary: Lock unnamed on billing is held past its limit
              description: |-
                Held for at least 2h 6m 0s on pg-a:5432 (limit 1h 0m 0s), 0 waiting.
                - Key "8" in "app" on pg-a:5432: session prepared:731, user "billing", exclusive for 2h 6m 0s
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed"}', value: 1}
