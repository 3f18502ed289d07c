# Healthy systems, on which no alert may fire.
# One sample a minute. `pages` counts how often each alert began to fire, so it also proves the others silent.
rule_files: [../advisory-lock-exporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a leader holds for a week while a standby instance waits, and hands over in a deploy
    interval: 1m
    input_series:
      - &exporter {series: advisory_lock_exporter_build_info, values: 1x300}
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="scheduler",kind="leader",severity="critical"}', values: 1x59}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x59}
      - {series: 'advisory_lock_member_primary{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x59}
      - {series: 'advisory_lock_min_holders{instance="a",db_cluster="billing",lock="scheduler"}', values: 1x59}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 1x29 0x1 1x27}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 604800+60x29 0x1 0+60x27}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 604810+60x29 0x1 10+60x27}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 0x59}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 1x29 0x2 1x26}
      - {series: 'advisory_lock_wait_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 604000+60x29 0x2 0+60x26}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="scheduler"}', values: 0x59}
    promql_expr_test:
      - expr: &pages >-
          sum without (alertstate) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[5h:1m]))
        eval_time: 59m
        exp_samples: []

  - name: a busy key has a queue that drains quickly
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="job",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x59}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="job"}', values: 3600x59}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 1x59}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 2x59}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 12x59}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x59}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 25x59}
      - {series: 'advisory_lock_wait_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 3x59}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 0x59}
      - {series: 'advisory_lock_blocked_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="job"}', values: 2x59}
      - {series: 'advisory_lock_member_max_connections{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 100x59}
    promql_expr_test:
      - expr: *pages
        eval_time: 59m
        exp_samples: []

  - name: a gapless loop of transaction locks is seen in every sample
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x89}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x89}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1x89}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0+60x89}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 9000+60x89}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x89}
    promql_expr_test:
      - expr: *pages
        eval_time: 89m
        exp_samples: []

  - name: a connection that was idle for hours takes a lock for a moment, just as the exporter starts
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x9}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="billing",lock="unnamed"}', values: 3600x9}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 1 0x8}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0.2 0x8}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 30000 0x8}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x9}
    promql_expr_test:
      - expr: *pages
        eval_time: 9m
        exp_samples: []

  - name: one key is held twice without conflict
    # In two databases, as 1 and (0,1), shared on two members, on one server under two names, or in a quick handover.
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="nightly",kind="job",severity="critical"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly"}', values: 2x19}
      - {series: 'advisory_lock_duplicated_keys{instance="a",db_cluster="billing",lock="nightly"}', values: 0x19}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-b:5432"}', values: 1x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-b:5432",lock="nightly"}', values: 1x19}
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-a:5432",lock="nightly",database="app",key="42",mode="shared",session="4711",user="billing",application="worker",client="10.0.0.7"}'
        values: 60x19
      - series: 'advisory_lock_key_held_age_seconds{instance="a",db_cluster="billing",member="pg-b:5432",lock="nightly",database="app",key="42",mode="shared",session="88",user="billing",application="worker",client="10.0.0.7"}'
        values: 60x19
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples: []

  - name: every web session has a short-lived lock
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="shop"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="shop",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="shop",member="db:3306"}', values: 1x19}
      - {series: 'advisory_lock_hold_limit_seconds{instance="a",db_cluster="shop",lock="unnamed"}', values: 3600x19}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="shop",member="db:3306",lock="unnamed"}', values: 4000+50x19}
      - {series: 'advisory_lock_held_age_seconds{instance="a",db_cluster="shop",member="db:3306",lock="unnamed"}', values: 25x19}
      - {series: 'advisory_lock_held_age_upper_bound_seconds{instance="a",db_cluster="shop",member="db:3306",lock="unnamed"}', values: 35x19}
      - {series: 'advisory_lock_overdue_holds{instance="a",db_cluster="shop",member="db:3306",lock="unnamed"}', values: 0x19}
      - {series: 'advisory_lock_waiters{instance="a",db_cluster="shop",member="db:3306",lock="unnamed"}', values: 12x19}
      - {series: 'advisory_lock_overdue_waiters{instance="a",db_cluster="shop",member="db:3306",lock="unnamed"}', values: 0x19}
    promql_expr_test:
      - expr: *pages
        eval_time: 19m
        exp_samples: []

  - name: a server restarts while nothing is held
    interval: 1m
    input_series:
      - *exporter
      - {series: 'advisory_lock_cluster_info{instance="a",db_cluster="billing"}', values: 1x300}
      - {series: 'advisory_lock_info{instance="a",db_cluster="billing",lock="unnamed",kind="job",severity="warning"}', values: 1x300}
      - {series: 'advisory_lock_member_up{instance="a",db_cluster="billing",member="pg-a:5432"}', values: 1x4 0x1 1x22}
      - {series: 'advisory_lock_holders{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x4 stale _x1 0x22}
      - {series: 'advisory_lock_interrupted_holds_total{instance="a",db_cluster="billing",member="pg-a:5432",lock="unnamed"}', values: 0x29}
      - {series: 'advisory_lock_member_problem{instance="a",db_cluster="billing",member="pg-a:5432",reason="connect"}', values: _x5 1x1 stale}
    promql_expr_test:
      - expr: *pages
        eval_time: 29m
        exp_samples: []
