# AdvisoryLockForgotten.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a migration lock left on a pooled connection is forgotten with nobody waiting, until it is released
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="prisma_migrate",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="prisma_migrate"}', values: 900x39}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate"}', values: 0x39}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate"}', values: 0+60x29 0x9}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate",verdict="forgotten"}', values: _x16 1x13 stale}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate",verdict="forgotten",database="app",key="72707369",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: _x16 960+60x13 stale
    alert_rule_test:
      - {eval_time: 15m, alertname: AdvisoryLockForgotten, exp_alerts: []}
      - eval_time: 16m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: prisma_migrate}
            exp_annotations:
              summary: Lock prisma_migrate on billing is held past its limit
              description: |-
                The job may have ended without releasing the lock. Held for at least 16m 0s on pg-a:5432. The hold limit is 15m 0s.
                - Key "72707369" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 16m 0s
              runbook_url: docs/runbook.md#advisorylockforgotten
      - {eval_time: 30m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 39m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="prisma_migrate"}', value: 1}

  - name: two replicas give one alert that names the holder once, and not the holds in another namespace
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_member_up{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_member_up{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_hold_limit_seconds{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x4}
      - {series: 'advisory_lock_hold_limit_seconds{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",lock="unnamed"}', values: 3600x4}
      - {series: 'advisory_lock_hold_limit_seconds{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",lock="unnamed"}', values: 60000x4}
      - {series: 'advisory_lock_waiters{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 2x4}
      - {series: 'advisory_lock_held_age_seconds{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 9000x4}
      - series: 'advisory_lock_verdict{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="42"}'
        values: 1x4
      - series: 'advisory_lock_verdict_held_seconds{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 7200x4
      - series: 'advisory_lock_verdict{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="42"}'
        values: 1x4
      - series: 'advisory_lock_verdict_held_seconds{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="42",mode="exclusive",session="4711",user="billing",application="a later borrower",client="10.0.0.7"}'
        values: 4000x4
    alert_rule_test:
      - eval_time: 4m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: unnamed, database: app, key: '42', cluster: eu-1, namespace: prod}
            exp_annotations:
              summary: Lock unnamed (key "42") on billing is held past its limit
              description: |-
                The job may have ended without releasing the lock. The hold limit is 1h 0m 0s.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 2h 0m 0s
                No rule names this key, so it may be a healthy leader. Before you end anything, see docs/first-week.md
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="42",cluster="eu-1",namespace="prod"}', value: 1}

  - name: a second unnamed key is an alert of its own, and a new holder of the first is not
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="42"}', values: 1x9}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 7200x4 stale
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="42",mode="exclusive",session="4712",user="billing",application="worker",client="10.0.0.7"}'
        values: _x5 3700x4
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="43"}', values: _x7 1x2}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="43",mode="exclusive",session="12",user="billing",application="worker",client="10.0.0.7"}'
        values: _x7 3660x2
    alert_rule_test:
      - eval_time: 8m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: unnamed, database: app, key: '42'}
            exp_annotations:
              summary: Lock unnamed (key "42") on billing is held past its limit
              description: |-
                The job may have ended without releasing the lock.
                - Key "42" in "app" on pg-a:5432: session 4712, user "billing", application "worker", client 10.0.0.7, exclusive for 1h 1m 40s
                No rule names this key, so it may be a healthy leader. Before you end anything, see docs/first-week.md
              runbook_url: docs/runbook.md#advisorylockforgotten
          - exp_labels: {severity: warning, db_cluster: billing, lock: unnamed, database: app, key: '43'}
            exp_annotations:
              summary: Lock unnamed (key "43") on billing is held past its limit
              description: |-
                The job may have ended without releasing the lock.
                - Key "43" in "app" on pg-a:5432: session 12, user "billing", application "worker", client 10.0.0.7, exclusive for 1h 1m 0s
                No rule names this key, so it may be a healthy leader. Before you end anything, see docs/first-week.md
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="42"}', value: 1}
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="43"}', value: 1}

  - name: with the detail off it says how to find the holder
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="job"}', values: 60x1}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 90x1}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x1}
    alert_rule_test:
      - eval_time: 1m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                The job may have ended without releasing the lock. Held for at least 1m 30s on pg-a:5432. The hold limit is 1m 0s. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}

  - name: odd text in labels stays text, and what MySQL does not report is left out
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{cluster="eu (1)",instance="a",db_cluster="shop \"eu\" \\ 100%",member="[::1]:3306"}', values: 1x300}
      - {series: 'advisory_lock_info{cluster="eu (1)",instance="a",db_cluster="shop \"eu\" \\ 100%",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - series: 'advisory_lock_verdict{cluster="eu (1)",instance="a",db_cluster="shop \"eu\" \\ 100%",member="[::1]:3306",lock="unnamed",verdict="forgotten",key="{{ é \"%s\" \\E }}"}'
        values: 1x1
      - series: 'advisory_lock_verdict_held_seconds{cluster="eu (1)",instance="a",db_cluster="shop \"eu\" \\ 100%",member="[::1]:3306",lock="unnamed",verdict="forgotten",key="{{ é \"%s\" \\E }}",mode="exclusive",session="9",user="shop"}'
        values: 90x1
    alert_rule_test:
      - eval_time: 1m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, cluster: eu (1), db_cluster: 'shop "eu" \ 100%', lock: unnamed, key: '{{ é "%s" \E }}'}
            exp_annotations:
              summary: Lock unnamed (key "{{ é \"%s\" \\E }}") on shop "eu" \ 100% is held past its limit
              description: |-
                The job may have ended without releasing the lock.
                - Key "{{ é \"%s\" \\E }}" on [::1]:3306: session 9, user "shop", exclusive for 1m 30s
                No rule names this key, so it may be a healthy leader. Before you end anything, see docs/first-week.md
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",cluster="eu (1)",db_cluster="shop \"eu\" \\ 100%",lock="unnamed",key="{{ é \"%s\" \\E }}"}', value: 1}

  - name: a blind replica neither hides the lock nor keeps the alert after its release
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x7 stale}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x1 0x9}
      - {series: 'advisory_lock_info{instance="b",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="b",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x1 stale}
    alert_rule_test:
      - eval_time: 7m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                The job may have ended without releasing the lock. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockforgotten
      - {eval_time: 8m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}

  - name: it outlasts a member that is down for a moment, and does not blame a healthy holder on another
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 0x3 1x5}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x4 stale _x3 1x5}
      - series: 'advisory_lock_verdict_held_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 600x4 stale _x3 900x5
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 1x300}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-b:5432",lock="job"}', values: 5x14}
    alert_rule_test:
      - eval_time: 8m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                The hold has just ended, or no exporter sees its server now.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 10m 0s
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}

  - name: a member that stays down is left to AdvisoryLockMemberDown
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 0x24}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="job",verdict="forgotten"}', values: 1x4 stale}
    alert_rule_test:
      - eval_time: 18m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: job}
            exp_annotations:
              summary: Lock job on billing is held past its limit
              description: |-
                The hold has just ended, or no exporter sees its server now. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockforgotten
      - {eval_time: 21m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="job"}', value: 1}
          - {labels: '{alertname="AdvisoryLockMemberDown",severity="warning",db_cluster="billing",member="pg-a:5432"}', value: 1}

  - name: an outage just after the release revives nothing, although another key is still overdue
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x5 0x2 1x5}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x4 0 stale _x2 0x5}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="42"}', values: 1x4 stale}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="blocking",database="app",key="42"}', values: 1x4 stale}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="43"}', values: 1x5 stale _x2 1x5}
    alert_rule_test:
      - {eval_time: 7m, alertname: AdvisoryLockBlocking, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="42"}', value: 1}
          - {labels: '{alertname="AdvisoryLockBlocking",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="42"}', value: 1}
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="43"}', value: 1}

  - name: a gapless loop of transaction locks does not keep the alert once the forgotten lock is gone
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x9}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 9000+60x9}
      - {series: 'advisory_lock_verdict{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",verdict="forgotten",database="app",key="42"}', values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 5m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed",database="app",key="42"}', value: 1}
