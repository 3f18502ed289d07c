# The alerts about what the exporter cannot see, and AdvisoryLockConfigReloadFailed.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a server that cannot show locks is reported with its problem
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="shop"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="shop",member="db:3306"}', values: 0x29 1x29}
      - {series: 'advisory_lock_member_problem{instance="a",db_cluster="shop",member="db:3306",reason="instrumentation"}', values: 1x29 stale}
    alert_rule_test:
      - {eval_time: 4m, alertname: AdvisoryLockMemberDown, exp_alerts: []}
      - eval_time: 5m
        alertname: AdvisoryLockMemberDown
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: shop, member: 'db:3306'}
            exp_annotations:
              summary: Locks on db:3306 in shop cannot be seen
              description: |-
                No exporter gets a usable sample, so a lock forgotten there raises no alert. Problem: instrumentation. Run `advisory-lock-exporter check` for the remedy.
              runbook_url: docs/runbook.md#advisorylockmemberdown
      - {eval_time: 34m, alertname: AdvisoryLockMemberDown, exp_alerts: []}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 59m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockMemberDown",severity="warning",db_cluster="shop",member="db:3306"}', value: 1}

  - name: a role without pg_read_all_stats gives a partial view
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x29}
      - {series: 'advisory_lock_member_problem{instance="a",db_cluster="billing",member="pg-a:5432",reason="privilege"}', values: 1x19 stale}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 0x29}
    alert_rule_test:
      - {eval_time: 14m, alertname: AdvisoryLockMemberDegraded, exp_alerts: []}
      - eval_time: 15m
        alertname: AdvisoryLockMemberDegraded
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing, member: 'pg-a:5432'}
            exp_annotations:
              summary: Locks on pg-a:5432 in billing are only partly seen
              description: |-
                Samples are incomplete or often fail, so holders may be missing and ages too low. Problem: privilege. Run `advisory-lock-exporter check` for the remedy.
              runbook_url: docs/runbook.md#advisorylockmemberdegraded
      - {eval_time: 24m, alertname: AdvisoryLockMemberDegraded, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockMemberDegraded",severity="warning",db_cluster="billing",member="pg-a:5432"}', value: 1}

  - name: a member that answers only now and then is degraded
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1}
    promql_expr_test:
      - expr: *pages
        eval_time: 23m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockMemberDegraded",severity="warning",db_cluster="billing",member="pg-a:5432"}', value: 1}

  - name: one replica that sees everything is enough
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x29}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 0x9 1x19}
      - {series: 'advisory_lock_member_problem{instance="b",db_cluster="billing",member="pg-a:5432",reason="connect"}', values: 1x9 stale}
      - {series: 'advisory_lock_member_problem{instance="b",db_cluster="billing",member="pg-a:5432",reason="truncated"}', values: _x10 1x19}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples: []

  - name: one replica refuses a new configuration
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_exporter_config_last_reload_successful{job="locks",instance="a"}', values: 1x19}
      - {series: 'advisory_lock_exporter_config_last_reload_successful{job="locks",instance="b"}', values: 1x1 0x7 1x9}
    alert_rule_test:
      - {eval_time: 6m, alertname: AdvisoryLockConfigReloadFailed, exp_alerts: []}
      - eval_time: 7m
        alertname: AdvisoryLockConfigReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: locks}
            exp_annotations:
              summary: advisory-lock-exporter refused its new configuration
              description: |-
                The last good configuration is still running, but a restart may fail. The log gives the file and line of each error.
                - b
              runbook_url: docs/runbook.md#advisorylockconfigreloadfailed
      - {eval_time: 14m, alertname: AdvisoryLockConfigReloadFailed, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockConfigReloadFailed",severity="warning",job="locks"}', value: 1}

  - name: a configuration that is mended at once is not reported
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_exporter_config_last_reload_successful{instance="a"}', values: 1x1 0x2 1x9}
    promql_expr_test:
      - expr: *pages
        eval_time: 14m
        exp_samples: []

  - name: only replicas are listed after a failover to a new server
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing",team="payments"}', values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing",team="payments"}', values: 1x300}
      - {series: 'advisory_lock_cluster_problem{instance="a",db_cluster="billing",reason="no_primary"}', values: 1x9 stale}
      - {series: 'advisory_lock_cluster_problem{instance="b",db_cluster="billing",reason="no_primary"}', values: 1x9 stale}
    alert_rule_test:
      - {eval_time: 4m, alertname: AdvisoryLockNoPrimary, exp_alerts: []}
      - eval_time: 5m
        alertname: AdvisoryLockNoPrimary
        exp_alerts:
          - exp_labels: {severity: warning, team: payments, db_cluster: billing}
            exp_annotations:
              summary: The primary of billing is not watched
              description: |-
                Every member is a replica, so a lock forgotten on the primary raises no alert. Add the primary to the cluster's url, or set replicas-only = true.
              runbook_url: docs/runbook.md#advisorylocknoprimary
      - {eval_time: 14m, alertname: AdvisoryLockNoPrimary, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockNoPrimary",severity="warning",team="payments",db_cluster="billing"}', value: 1}

  - name: a switchover with no primary for a moment, and a short failure of DNS, are not reported
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_cluster_problem{instance="a",db_cluster="billing",reason="no_primary"}', values: 1x2 stale}
      - {series: 'advisory_lock_cluster_problem{instance="a",db_cluster="billing",reason="discovery"}', values: 1x9 stale}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples: []

  - name: a cluster's name cannot be looked up
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_cluster_problem{instance="a",db_cluster="billing",reason="discovery"}', values: 1x19 stale}
    alert_rule_test:
      - {eval_time: 14m, alertname: AdvisoryLockDiscoveryFailing, exp_alerts: []}
      - eval_time: 15m
        alertname: AdvisoryLockDiscoveryFailing
        exp_alerts:
          - exp_labels: {severity: warning, db_cluster: billing}
            exp_annotations:
              summary: The members of billing cannot be looked up
              description: |-
                The exporter watches only the members that it last found, if any, so a new server goes unseen. Run `advisory-lock-exporter check` for the remedy.
              runbook_url: docs/runbook.md#advisorylockdiscoveryfailing
      - {eval_time: 24m, alertname: AdvisoryLockDiscoveryFailing, exp_alerts: []}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="AdvisoryLockDiscoveryFailing",severity="warning",db_cluster="billing"}', value: 1}

  - name: replicas that disagree about a cluster's team still give one alert
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing",team="payments"}', values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="b",db_cluster="billing",team="storage"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 0x19}
      - {series: 'advisory_lock_member_up{instance="b",db_cluster="billing",member="pg-a:5432"}', values: 0x19}
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{alertname="AdvisoryLockMemberDown", alertstate="firing"}[1h]))
        eval_time: 19m
        exp_samples: [{labels: '{}', value: 1}]
