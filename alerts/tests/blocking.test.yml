# AdvisoryLockBlocking, AdvisoryLockConvoy and AdvisoryLockHolderBlocksSessions.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a lock stranded behind a pooler is forgotten, then blocking, and both end with its release
    # With unnamed.severity = critical.
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x19}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x9 1x4 0x4}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="1000"}', values: 1x14 stale}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="blocking",database="app",key="1000"}', values: _x11 1x3 stale}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="blocking",database="app",key="1000",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x11 4000x3 stale
      - series: 'advisory_lock_verdict_stuck_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="blocking",database="app",key="1000",role="waiter",session="88",user="billing",application="deploy",client="10.0.0.9"}'
        values: _x11 65+60x3 stale
    alert_rule_test:
      - {eval_time: 10m, alertname: AdvisoryLockBlocking, exp_alerts: []}
      - eval_time: 11m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: unnamed, database: app, key: '1000'}
            exp_annotations:
              summary: Sessions are stuck behind lock unnamed (key "1000") on billing
              description: |-
                A deploy or a job is probably hanging. The hold limit is 1h 0m 0s.
                - Key "1000" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 1h 6m 40s
                - Waiter for key "1000" in "app" on pg-a:5432: session 88, user "billing", application "deploy", client 10.0.0.9, stuck for 1m 5s
                No rule names this key, so it may be a healthy leader. Before you end anything, see docs/first-week.md
              runbook_url: docs/runbook.md#advisorylockblocking
      - {eval_time: 15m, alertname: AdvisoryLockBlocking, exp_alerts: []}
      - {eval_time: 15m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="1000"}', value: 1}
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="unnamed",database="app",key="1000"}', value: 1}

  - name: a hung deploy pages its team at once, names the poller, and does not blame the pool's borrower
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="flyway",kind="job",severity="critical",team="payments"}', values: 1x300}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="flyway"}', values: 900x9}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 1000x9}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 0x9}
      - {series: 'advisory_lock_pollers{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 1x9}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway",verdict="blocking"}', values: _x2 1x7}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway",verdict="blocking",database="app",key="42",mode="exclusive",session="4711",user="billing",application="innocent",client="10.0.0.7",shared_connection="true"}'
        values: _x2 1000x7
      - series: 'advisory_lock_verdict_stuck_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway",verdict="blocking",database="app",key="42",role="poller",session="88",user="billing",application="deploy",client="10.0.0.9"}'
        values: _x2 70x7
    alert_rule_test:
      - {eval_time: 1m, alertname: AdvisoryLockBlocking, exp_alerts: []}
      - eval_time: 2m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: flyway, team: payments}
            exp_annotations:
              summary: Sessions are stuck behind lock flyway on billing
              description: |-
                A deploy or a job is probably hanging. Held for at least 16m 40s on pg-a:5432. The hold limit is 15m 0s. 1 polling.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", a shared connection (its current borrower may not have taken the lock), exclusive for 16m 40s
                - Poller for key "42" in "app" on pg-a:5432: session 88, user "billing", application "deploy", client 10.0.0.9, stuck for 1m 10s
              runbook_url: docs/runbook.md#advisorylockblocking
    promql_expr_test:
      - expr: *pages
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="flyway",team="payments"}', value: 1}

  - name: contenders that time out and retry page once, however long they pause within an hour
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x1 1 0x3 1 0x1 1 0x24 1 0x44 1 0x79}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: _x7 1x135 stale}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x7 600x135 stale
      - series: 'advisory_lock_verdict_stuck_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking",database="app",key="42",role="inferred_poller",session="88",user="billing",application="deploy",client="10.0.0.9"}'
        values: _x7 10x135 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: AdvisoryLockBlocking, exp_alerts: []}
      - eval_time: 81m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Sessions are stuck behind lock job on billing
              description: |-
                A deploy or a job is probably hanging.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 10m 0s
                - Probable poller for key "42" in "app" on pg-a:5432: session 88, user "billing", application "deploy", client 10.0.0.9, stuck for 10s
              runbook_url: docs/runbook.md#advisorylockblocking
      - {eval_time: 145m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 162m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: a queue of 30, seen by two replicas, is one alert
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 400x4}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 30x4}
      - {series: 'advisory_lock_wait_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 390x4}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: _x2 1x2}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="b",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_held_age_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 400x4}
      - {series: 'advisory_lock_waiters{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 30x4}
      - {series: 'advisory_lock_wait_age_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 390x4}
      - {series: 'advisory_lock_verdict{instance="b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: _x2 1x2}
    alert_rule_test:
      - eval_time: 4m
        alertname: AdvisoryLockBlocking
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Sessions are stuck behind lock job on billing
              description: |-
                A deploy or a job is probably hanging. Held for at least 6m 40s on pg-a:5432. The longest wait is 6m 30s. 30 waiting. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockblocking
    promql_expr_test:
      - expr: *pages
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: healthy traffic under the same name keeps the alert for two minutes at most
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 3x29}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="blocking",database="app",key="42"}', values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 7m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="42"}', value: 1}

  - name: a queue behind short holds pages once, although some of the holds have no verdict
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 30x19}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: 1x2 stale _ 1x1 stale _ 1 stale 1x7}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: it resolves as soon as the waiter gets the lock, and the next waiter does not revive it
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x4 0 1x13}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 5m, alertname: AdvisoryLockBlocking, exp_alerts: []}
      - {eval_time: 6m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="critical",db_cluster="billing",lock="job"}', value: 1}

  - name: it resolves at once when a rule declares the key a leader
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x4 0x4}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: _x5 1x4}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="blocking",database="app",key="42"}', values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 5m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockBlocking",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="42"}', value: 1}

  - name: it resolves when its rule is removed, and takes its series with it
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x4 stale}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x4 stale}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="blocking"}', values: 1x4 stale}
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
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x5 0x13}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x4 1 0x13}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples: []

  - name: waiters that take over a third of a server's connections page, whatever they wait for
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing",team="payments"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_member_max_connections{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 25x19}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 6x4 19x4 0x9}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing",team="payments"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_member_max_connections{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 25x19}
      - {series: 'advisory_lock_waiters{instance="b",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 6x4 19x4 0x9}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 2x19}
      - {series: 'advisory_lock_waiters{instance="b",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 2x19}
    alert_rule_test:
      - {eval_time: 5m, alertname: AdvisoryLockConvoy, exp_alerts: []}
      - eval_time: 6m
        alertname: AdvisoryLockConvoy
        exp_alerts:
          - exp_labels: {severity: critical, team: payments, db_cluster: billing, member: 'pg-a:5432'}
            exp_annotations:
              summary: Sessions that wait for locks are using up the connections of pg-a:5432 in billing
              description: |-
                Waiters take 84% of max_connections. Once none is left, the server refuses every client. 19 wait for lock unnamed. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockconvoy
      - {eval_time: 14m, alertname: AdvisoryLockConvoy, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockConvoy",severity="critical",team="payments",db_cluster="billing",member="pg-a:5432"}', value: 1}

  - name: a migration that waits for itself blocks with no advisory waiter
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="flyway",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 0x29}
      - {series: 'advisory_lock_blocked_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway"}', values: 0+60x11 0x17}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway",verdict="blocks_sessions"}', values: _x6 1x5 stale}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="flyway",verdict="blocks_sessions",database="app",key="77433833903597",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x6 365+60x5 stale
    alert_rule_test:
      - {eval_time: 5m, alertname: AdvisoryLockHolderBlocksSessions, exp_alerts: []}
      - eval_time: 6m
        alertname: AdvisoryLockHolderBlocksSessions
        exp_alerts:
          - exp_labels: {severity: critical, db_cluster: billing, lock: flyway}
            exp_annotations:
              summary: The holder of lock flyway on billing is blocking other work
              description: |-
                A migration may be waiting for itself. A session has waited 6m 0s for a table, row or transaction of the holder.
                - Key "77433833903597" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 6m 5s
              runbook_url: docs/runbook.md#advisorylockholderblockssessions
      - {eval_time: 16m, alertname: AdvisoryLockHolderBlocksSessions, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockHolderBlocksSessions",severity="critical",db_cluster="billing",lock="flyway"}', value: 1}
