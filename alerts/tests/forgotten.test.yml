# AdvisoryLockForgotten.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a migration lock left on a pooled connection is forgotten with nobody waiting, until it is released
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x39}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="prisma_migrate"}', values: 900x39}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate"}', values: 1x29 0x9}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate"}', values: 0x39}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate"}', values: 0+60x29 0x9}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate"}', values: 10+60x29 0x9}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate"}', values: 0x15 1x13 0x9}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="prisma_migrate",database="app",key="72707369",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 0+60x29 stale
    alert_rule_test:
      - {eval_time: 15m, alertname: AdvisoryLockForgotten, exp_alerts: []}
      - eval_time: 16m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: prisma_migrate}
            exp_annotations:
              summary: Lock prisma_migrate on billing is held past its limit
              description: |-
                Held for at least 16m 0s on pg-a:5432 (limit 15m 0s), 0 waiting.
                - Key "72707369" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 16m 0s
              runbook_url: docs/runbook.md#advisorylockforgotten
      - {eval_time: 30m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 39m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="prisma_migrate"}', value: 1}

  - name: two replicas give one alert that names the holder once, and not the healthy holds beside it
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4}
      - {series: 'advisory_lock_hold_limit_seconds{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x4}
      - {series: 'advisory_lock_holders{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 2x4}
      - {series: 'advisory_lock_waiters{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 2x4}
      - {series: 'advisory_lock_held_age_seconds{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 7200x4}
      - {series: 'advisory_lock_overdue_holds{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x4}
      - series: 'advisory_lock_key_held_age_seconds{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 7200x4
      - series: 'advisory_lock_key_held_age_seconds{cluster="eu-1",namespace="prod",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="43",mode="exclusive",session="4712",user="billing",application="worker",client="10.0.0.7"}'
        values: 30x4
      - {series: 'advisory_lock_member_up{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x4}
      - {series: 'advisory_lock_hold_limit_seconds{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",lock="unnamed"}', values: 3600x4}
      - {series: 'advisory_lock_holders{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 2x4}
      - {series: 'advisory_lock_waiters{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 2x4}
      - {series: 'advisory_lock_held_age_seconds{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 4000x4}
      - {series: 'advisory_lock_overdue_holds{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x4}
      - series: 'advisory_lock_key_held_age_seconds{cluster="eu-1",namespace="prod",job="anything",instance="b",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="42",mode="exclusive",session="4711",user="billing",application="a later borrower",client="10.0.0.7"}'
        values: 4000x4
      - {series: 'advisory_lock_member_up{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4}
      - {series: 'advisory_lock_hold_limit_seconds{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",lock="unnamed"}', values: 60000x4}
      - {series: 'advisory_lock_holders{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x4}
      - {series: 'advisory_lock_waiters{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 7x4}
      - {series: 'advisory_lock_held_age_seconds{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 9000x4}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 90000x4}
      - {series: 'advisory_lock_overdue_holds{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x4}
      - series: 'advisory_lock_key_held_age_seconds{cluster="eu-1",namespace="staging",job="anything",instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed",database="app",key="44",mode="exclusive",session="1",user="billing",application="worker",client="10.0.0.7"}'
        values: 9000x4
    alert_rule_test:
      - eval_time: 4m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, cluster: 'eu-1', namespace: prod, db_cluster: billing, lock: unnamed}
            exp_annotations:
              summary: Lock unnamed on billing is held past its limit
              description: |-
                Held for at least 2h 0m 0s on pg-a:5432 (limit 1h 0m 0s), 2 waiting.
                - Key "42" in "app" on pg-a:5432: session 4711, user "billing", application "worker", client 10.0.0.7, exclusive for 2h 0m 0s
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",cluster="eu-1",namespace="prod",db_cluster="billing",lock="unnamed"}', value: 1}

  - name: with the detail off it says how to find the holder
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x1}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="nightly"}', values: 60x1}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 1x1}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 0x1}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 90x1}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 1x1}
    alert_rule_test:
      - eval_time: 1m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing is held past its limit
              description: |-
                Held for at least 1m 30s on pg-a:5432 (limit 1m 0s), 0 waiting. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="nightly"}', value: 1}

  - name: odd text in labels stays text, and what MySQL does not report is left out
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="shop \"eu\" \\ 100%",member="[::1]:3306"}', values: 1x1}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="shop \"eu\" \\ 100%",lock="nightly"}', values: 60x1}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="shop \"eu\" \\ 100%",member="[::1]:3306",lock="nightly"}', values: 1x1}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="shop \"eu\" \\ 100%",member="[::1]:3306",lock="nightly"}', values: 0x1}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="shop \"eu\" \\ 100%",member="[::1]:3306",lock="nightly"}', values: 90x1}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="shop \"eu\" \\ 100%",member="[::1]:3306",lock="nightly"}', values: 1x1}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="shop \"eu\" \\ 100%",member="[::1]:3306",lock="nightly",key="{{ é \"%s\" }}",mode="exclusive",session="9",user="shop"}'
        values: 90x1
    alert_rule_test:
      - eval_time: 1m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: 'shop "eu" \ 100%', lock: nightly}
            exp_annotations:
              summary: Lock nightly on shop "eu" \ 100% is held past its limit
              description: |-
                Held for at least 1m 30s on [::1]:3306 (limit 1m 0s), 0 waiting.
                - Key "{{ é \"%s\" }}" on [::1]:3306: session 9, user "shop", exclusive for 1m 30s
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="shop \"eu\" \\ 100%",lock="nightly"}', value: 1}

  - name: a blind replica neither hides the lock nor keeps the alert after its release
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x11}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="nightly"}', values: 60x11}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 1x7 0x3}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 0x11}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 600x7 0x3}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 610x7 0x3}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 1x7 0x3}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 1x1 0x9}
      - {series: 'advisory_lock_hold_limit_seconds{instance="b",db_cluster="billing",lock="nightly"}', values: 60x11}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="b",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 610x1 stale}
      - {series: 'advisory_lock_overdue_holds{instance="b",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 1x1 stale}
    alert_rule_test:
      - eval_time: 7m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing is held past its limit
              description: |-
                Held for at least 10m 0s on pg-a:5432 (limit 1m 0s), 0 waiting. Run `advisory-lock-exporter locks` to see the holder.
              runbook_url: docs/runbook.md#advisorylockforgotten
      - {eval_time: 8m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="nightly"}', value: 1}

  - name: it outlasts a member that is down for a moment, and does not blame a healthy holder on another
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 0x3 1x5}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="nightly"}', values: 60x14}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 1x4 stale _x3 1x5}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 600x4 stale _x3 600x5}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 610x4 stale _x3 610x5}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 1x4 stale _x3 1x5}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 1x14}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-b:5432",lock="nightly"}', values: 1x14}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-b:5432",lock="nightly"}', values: 5x14}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-b:5432",lock="nightly"}', values: 15x14}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-b:5432",lock="nightly"}', values: 0x14}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-b:5432",lock="nightly",database="app",key="42",mode="exclusive",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 5x14
    alert_rule_test:
      - eval_time: 8m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing is held past its limit
              description: |-
                The lock was held when its server was last seen. No exporter sees that server now.
              runbook_url: docs/runbook.md#advisorylockforgotten
    promql_expr_test:
      - expr: *pages
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="nightly"}', value: 1}

  - name: a member that stays down is left to AdvisoryLockMemberDown
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 0x24}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="nightly"}', values: 60x29}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 610x4 stale}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 1x4 stale}
    alert_rule_test:
      - eval_time: 18m
        alertname: AdvisoryLockForgotten
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, lock: nightly}
            exp_annotations:
              summary: Lock nightly on billing is held past its limit
              description: |-
                The lock was held when its server was last seen. No exporter sees that server now.
              runbook_url: docs/runbook.md#advisorylockforgotten
      - {eval_time: 21m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="nightly"}', value: 1}
          - {labels: '{alertname="AdvisoryLockMemberDown",severity="warning",db_cluster="billing",member="pg-a:5432"}', value: 1}

  - name: a gapless loop of transaction locks does not keep the alert once the forgotten lock is gone
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x9}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x9}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 9000+60x9}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 9010+60x9}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x4 0x4}
    alert_rule_test:
      - {eval_time: 5m, alertname: AdvisoryLockForgotten, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockForgotten",severity="warning",db_cluster="billing",lock="unnamed"}', value: 1}
