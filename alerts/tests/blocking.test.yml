# AdvisoryLockBlocking and AdvisoryLockHolderBlocksSessions.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a lock stranded behind a pooler is forgotten, then blocking, and both end with its release
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 2x14 0x4}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 7200x14 0x4}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 7210x14 0x4}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 2x14 0x4}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x9 1x4 0x4}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x9 1x4 0x4}
      - {series: 'advisory_lock_wait_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x9 5+60x4 0x4}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="1000",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 4000x14 stale
      - {series: 'advisory_lock_key_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="1000"}', values: 0x9 1x4 stale}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="7",mode="exclusive",session="12",user="billing",application="worker",client="10.0.0.7"}'
        values: 7200x14 stale
      - {series: 'advisory_lock_key_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="7"}', values: 0x14 stale}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="8",mode="exclusive",session="13",user="billing",application="worker",client="10.0.0.7"}'
        values: 3x14 stale
      - {series: 'advisory_lock_key_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="8"}', values: 1x14 stale}
    alert_rule_test:
      - {eval_time: 10m, alertname: AdvisoryLockBlocking, exp_alerts: []}
      - eval_time: 11m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: unnamed}
            exp_annotations:
              summary: Sessions are stuck behind lock unnamed on billing
              description: |-
                1 waiting, the longest for 1m 5s. Held for at least 2h 0m 0s on pg-a:5432.
                - Key "1000" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 1h 6m 40s
              runbook_url: docs/runbook.md#advisorylockblocking
      - {eval_time: 15m, alertname: AdvisoryLockBlocking, exp_alerts: []}
      - {eval_time: 15m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed"}', value: 1}
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="unnamed"}', value: 1}

  - name: contenders that time out and retry page once, however long they pause within an hour
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x162}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="job"}', values: 60x162}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x162}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 600x162}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 610x162}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x162}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x1 1 0x3 1 0x1 1 0x24 1 0x44 1 0x79}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x1 1 0x3 1 0x1 1 0x24 1 0x44 1 0x79}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 600x162
    alert_rule_test:
      - {eval_time: 6m, alertname: AdvisoryLockBlocking, exp_alerts: []}
      - eval_time: 81m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Sessions are stuck behind lock job on billing
              description: |-
                Nobody waits at this moment, but sessions have been waiting and giving up. Held for at least 10m 0s on pg-a:5432.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 10m 0s
              runbook_url: docs/runbook.md#advisorylockblocking
      - {eval_time: 145m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 162m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: contenders that give up just past max-wait page once, although the hold is within its limit
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x31}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="job"}', values: 7200x31}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x29 0x1}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0+60x29 0x1}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 10+60x29 0x1}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x31}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x29 0x1}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x4 1 0x4 1 0x4 1 0x4 1 0x4 1 0x1}
    alert_rule_test:
      - {eval_time: 30m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 31m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: a convoy of 30, seen by two replicas, is one alert
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x4}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 400x4}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 30x4}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0 10+5x3}
      - {series: 'advisory_lock_wait_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 390x4}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x4}
      - {series: 'advisory_lock_holders{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x4}
      - {series: 'advisory_lock_held_age_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 400x4}
      - {series: 'advisory_lock_waiters{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 30x4}
      - {series: 'advisory_lock_overdue_waiters{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0 10+5x3}
      - {series: 'advisory_lock_wait_age_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 390x4}
    alert_rule_test:
      - eval_time: 4m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Sessions are stuck behind lock job on billing
              description: |-
                30 waiting, the longest for 6m 30s. Held for at least 6m 40s on pg-a:5432. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockblocking
    promql_expr_test:
      - expr: *pages
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: healthy traffic under the same name keeps the alert for ten minutes at most
    # A gapless loop of transaction locks is old by both ages, but never overdue.
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x29}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x29}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x29}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 9000+60x29}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 9010+60x29}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x29}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 3x29}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x4 0x24}
    alert_rule_test:
      - {eval_time: 15m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="unnamed"}', value: 1}

  - name: contenders with a short max-wait page once, also while the hold is young
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x15}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="job"}', values: 7200x15}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x15}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0+60x15}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 10+60x15}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x15}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0 1 0 1 0 1 0x5 1 0x2}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0 1 0 1 0 1 0x5 1 0x2}
    promql_expr_test:
      - expr: *pages
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: a convoy behind short holds pages once, although its waits hover around max-wait
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x19}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 20x19}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 30x19}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 2x2 0x5 1x1 0x5 3x2}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: it resolves soon after the waiter gets the lock, however long that one works
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="job"}', values: 7200x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x19}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 600+60x4 50+60x14}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 610+60x4 60+60x14}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x19}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x4 0x14}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x4 0x14}
    alert_rule_test:
      - {eval_time: 7m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: a waiter that is overdue for a moment does not page
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x19}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x5 0x13}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x4 1 0x13}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples: []

  - name: a migration that waits for itself blocks with no advisory waiter
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x29}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 1x11 0x17}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 0x29}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 0x29}
      - {series: 'advisory_lock_blocked_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 0+60x11 0x17}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway",database="app",key="77433833903597",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 5+60x11 stale
    alert_rule_test:
      - {eval_time: 5m, alertname: AdvisoryLockHolderBlocksSessions, exp_alerts: []}
      - eval_time: 6m
        alertname: AdvisoryLockHolderBlocksSessions
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: flyway}
            exp_annotations:
              summary: The holder of lock flyway on billing is blocking other work
              description: |-
                A session has waited 6m 0s for a table, row or transaction of the holder on pg-a:5432. A migration may be waiting for itself.
                - Key "77433833903597" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 6m 5s
              runbook_url: docs/runbook.md#advisorylockholderblockssessions
      - {eval_time: 23m, alertname: AdvisoryLockHolderBlocksSessions, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockHolderBlocksSessions",severity="critical",db_cluster="billing",lock="flyway"}', value: 1}
