# Alerting rules for advisory-lock-exporter, for Prometheus 2.42 or later. See docs/alerts.md.
#
# The exporter decides which locks are in trouble, and says so in advisory_lock_verdict. Set limits, severities and teams in its
# configuration, not here. No rule names a job. Each counts the exporter's replicas once, and keeps `cluster` and `namespace`,
# which may be absent. Who holds a lock goes in the description, so a new holder does not page again.
#
# Three patterns recur:
#   * on (...) group_left (team) topk by (...) (1, ..._info)   copies labels from the exporter's configuration to the alert.
#   max_over_time((time() * X)[15m:])                          is the last moment, in the past 15 minutes, at which X was 1.
#   cluster=~`\Q...\E|`                                        also finds series without that label, which a ruler may have added.
groups:
  - name: advisory-locks
    rules:
      - alert: AdvisoryLockForgotten
        expr: |
          group by (cluster, namespace, db_cluster, lock, verdict, database, key) (
            advisory_lock_verdict{verdict="forgotten"}
            # Or it stood when the member was last seen, and no failover has ended the hold since.
            or max_over_time((time() * advisory_lock_verdict{verdict="forgotten"})[15m:])
              >= on (cluster, namespace, db_cluster, member) group_left () max by (cluster, namespace, db_cluster, member) (
                max_over_time((time() * (advisory_lock_member_up or advisory_lock_verdict{verdict="interrupted"}))[15m:])
              )
          )
          * on (cluster, namespace, db_cluster, lock) group_left (team)
          topk by (cluster, namespace, db_cluster, lock) (1, time() * advisory_lock_info or max_over_time((time() * advisory_lock_info)[15m:]))
        labels:
          severity: warning
          verdict: '' # Only the description needs this label.
        annotations:
          summary: 'Lock {{ $labels.lock }}{{ with $labels.key }} (key {{ printf "%q" . }}){{ end }} on {{ $labels.db_cluster }} is held past its limit'
          # All five alerts that pass on a verdict share this description.
          description: &verdict |-
            {{ $lock := printf "cluster=~`\\Q%s\\E|`,namespace=~`\\Q%s\\E|`,db_cluster=%q,lock=%q" $labels.cluster $labels.namespace $labels.db_cluster $labels.lock -}}
            {{ $this := printf "%s,verdict=%q" $lock $labels.verdict -}}
            {{ with $labels.key }}{{ $this = printf "%s,database=%q,key=%q" $this $labels.database . }}{{ end -}}
            {{ $sessions := printf "{__name__=~'advisory_lock_verdict.*',%[1]s} or on () last_over_time({__name__=~'advisory_lock_verdict_.+',%[1]s}[5m])" $this -}}
            {{/* The totals cover every key of the lock, so an alert about one key leaves them out. */ -}}
            {{ $totals := printf "{__name__=~'advisory_lock_(waiters|pollers|(held|wait|blocked)_age_seconds)',%s} > 0 and on (member) advisory_lock_verdict{%s,key=''}" $lock $this -}}
            {{ $found := printf "topk by (__name__, member, database, key, session) (1, %s) or topk by (__name__) (1, %s or advisory_lock_hold_limit_seconds{%s})" $sessions $totals $lock | query -}}
            {{ $current := false }}{{ $named := false -}}
            {{ range $found }}{{ if eq .Labels.__name__ "advisory_lock_verdict" }}{{ $current = true }}{{ end }}{{ end -}}
            {{ if not $current }}The hold has just ended, or no exporter sees its server now.
            {{- else if eq $labels.verdict "duplicated" }}Each server has its own locks, so the holders do not exclude each other.
            {{- else if eq $labels.verdict "interrupted" }}The holder may still be working while another takes the lock, so the job may run twice.
            {{- else }}
              {{- if eq $labels.verdict "forgotten" }}The job may have ended without releasing the lock.
              {{- else if eq $labels.verdict "blocking" }}A deploy or a job is probably hanging.
              {{- else }}A migration may be waiting for itself.{{ end }}
              {{- range sortByLabel "__name__" $found }}{{ $name := .Labels.__name__ }}
                {{- if eq $name "advisory_lock_blocked_age_seconds" }} A session has waited {{ humanizeDuration .Value }} for a table, row or transaction of the holder.
                {{- else if eq $name "advisory_lock_held_age_seconds" }} Held for at least {{ humanizeDuration .Value }} on {{ .Labels.member }}.
                {{- else if eq $name "advisory_lock_hold_limit_seconds" }} The hold limit is {{ humanizeDuration .Value }}.
                {{- else if eq $name "advisory_lock_pollers" }} {{ printf "%.0f" .Value }} polling.
                {{- else if eq $name "advisory_lock_wait_age_seconds" }} The longest wait is {{ humanizeDuration .Value }}.
                {{- else if eq $name "advisory_lock_waiters" }} {{ printf "%.0f" .Value }} waiting.{{ end }}
              {{- end }}
            {{- end }}
            {{- range $found | sortByLabel "session" | sortByLabel "member" | sortByLabel "key" | sortByLabel "role" }}{{ if .Labels.session }}{{ $named = true }}
            - {{ with .Labels.role }}{{ if eq . "waiter" }}Waiter{{ else if eq . "poller" }}Poller{{ else }}Probable poller{{ end }} for key{{ else }}Key{{ end }}
              {{- printf " %q" .Labels.key }}{{ with .Labels.database }} in {{ printf "%q" . }}{{ end }} on {{ .Labels.member }}: session {{ .Labels.session }}
              {{- with .Labels.user }}, user {{ printf "%q" . }}{{ end }}
              {{- if .Labels.shared_connection }}, a shared connection (its current borrower may not have taken the lock)
              {{- else }}{{ with .Labels.application }}, application {{ printf "%q" . }}{{ end }}{{ with .Labels.client }}, client {{ . }}{{ end }}{{ end }}
              {{- ", " }}{{ or .Labels.mode "stuck" }} for {{ humanizeDuration .Value }}
            {{- end }}{{ end }}
            {{- if not $named }} Run `advisory-lock-exporter {{ if eq $labels.verdict "interrupted" }}history{{ else }}locks{{ end }}` to see the holder.{{ end }}
            {{- if eq $labels.lock "unnamed" }}
            No rule names this key, so it may be a healthy leader. Before you end anything, see docs/first-week.md
            {{- end }}
          runbook_url: docs/runbook.md#advisorylockforgotten

      - alert: AdvisoryLockBlocking
        expr: |
          group by (cluster, namespace, db_cluster, lock, verdict, database, key) (
            advisory_lock_verdict{verdict="blocking"}
            # Or it stood 2 minutes before the member was last seen, and the queue has not been seen empty since.
            or max_over_time((time() * advisory_lock_verdict{verdict="blocking"})[15m:])
              >= on (cluster, namespace, db_cluster, member) group_left () max by (cluster, namespace, db_cluster, member) (
                max_over_time((time() * (advisory_lock_member_up or advisory_lock_verdict{verdict="interrupted"}))[15m:])
              ) - 2 * 60
              >= on (cluster, namespace, db_cluster, member, lock) group_left ()
                max by (cluster, namespace, db_cluster, member, lock) (max_over_time((time() * (advisory_lock_waiters == bool 0))[15m:]))
          )
          * on (cluster, namespace, db_cluster, lock) group_left (severity, team)
          topk by (cluster, namespace, db_cluster, lock) (1, time() * advisory_lock_info or max_over_time((time() * advisory_lock_info)[15m:]))
        labels:
          verdict: ''
        annotations:
          summary: 'Sessions are stuck behind lock {{ $labels.lock }}{{ with $labels.key }} (key {{ printf "%q" . }}){{ end }} on {{ $labels.db_cluster }}'
          description: *verdict
          runbook_url: docs/runbook.md#advisorylockblocking

      - alert: AdvisoryLockConvoy
        expr: |
          max by (cluster, namespace, db_cluster, member) (
            sum without (lock) (advisory_lock_waiters) / advisory_lock_member_max_connections > 1 / 3
          )
          * on (cluster, namespace, db_cluster) group_left (team)
          topk by (cluster, namespace, db_cluster) (1, advisory_lock_cluster_info)
        for: 1m
        keep_firing_for: 4m
        labels:
          severity: critical
        annotations:
          summary: 'Sessions that wait for locks are using up the connections of {{ $labels.member }} in {{ $labels.db_cluster }}'
          description: |-
            {{ $member := printf "cluster=~`\\Q%s\\E|`,namespace=~`\\Q%s\\E|`,db_cluster=%q,member=%q" $labels.cluster $labels.namespace $labels.db_cluster $labels.member -}}
            Waiters take {{ humanizePercentage $value }} of max_connections. Once none is left, the server refuses every client.
            {{- range printf "topk(1, advisory_lock_waiters{%s})" $member | query }} {{ printf "%.0f" .Value }} wait for lock {{ .Labels.lock }}.{{ end }} Run `advisory-lock-exporter locks` to see the holder.
          runbook_url: docs/runbook.md#advisorylockconvoy

      - alert: AdvisoryLockHolderBlocksSessions
        expr: |
          group by (cluster, namespace, db_cluster, lock, verdict) (advisory_lock_verdict{verdict="blocks_sessions"})
          * on (cluster, namespace, db_cluster, lock) group_left (team)
          topk by (cluster, namespace, db_cluster, lock) (1, advisory_lock_info)
        keep_firing_for: 4m
        labels:
          severity: critical
          verdict: ''
        annotations:
          summary: 'The holder of lock {{ $labels.lock }} on {{ $labels.db_cluster }} is blocking other work'
          description: *verdict
          runbook_url: docs/runbook.md#advisorylockholderblockssessions

      - alert: AdvisoryLockHolderMissing
        # Judged only where a primary is up, and some replica has a whole view of each primary that is.
        expr: |
          (
            sum by (cluster, namespace, db_cluster, lock) (max by (cluster, namespace, db_cluster, member, lock) (advisory_lock_holders))
            < min by (cluster, namespace, db_cluster, lock) (advisory_lock_min_holders)
          )
          * on (cluster, namespace, db_cluster, lock) group_left (team)
          topk by (cluster, namespace, db_cluster, lock) (1, advisory_lock_info)
          and on (cluster, namespace, db_cluster) advisory_lock_member_primary == 1
          unless on (cluster, namespace, db_cluster) (
            advisory_lock_member_primary == 1 unless on (cluster, namespace, db_cluster, member) (
              advisory_lock_member_up == 1 unless ignoring (reason) advisory_lock_member_problem{reason=~"truncated|instrumentation"}
            )
          )
        for: 5m
        keep_firing_for: 4m
        labels:
          severity: critical
        annotations:
          summary: 'Lock {{ $labels.lock }} on {{ $labels.db_cluster }} has too few holders'
          description: |-
            {{ $lock := printf "{cluster=~`\\Q%s\\E|`,namespace=~`\\Q%s\\E|`,db_cluster=%q,lock=%q}" $labels.cluster $labels.namespace $labels.db_cluster $labels.lock -}}
            {{ $gone := printf "max_over_time(advisory_lock_key_held_age_seconds%[1]s[15m]) unless on (member, database, key, session) advisory_lock_key_held_age_seconds%[1]s" $lock -}}
            {{ printf "%.0f" $value }} holding
            {{- range printf "min(advisory_lock_min_holders%s) or topk(1, %s)" $lock $gone | query | sortByLabel "session" }}{{ if .Labels.session }}
            - Key {{ printf "%q" .Labels.key }} on {{ .Labels.member }} was held by session {{ .Labels.session }}{{ with .Labels.application }}, first seen as application {{ printf "%q" . }}{{ end }}
            {{- else }}, at least {{ printf "%.0f" .Value }} expected. The work that it guards is probably not running.
            {{- end }}{{ end }}
          runbook_url: docs/runbook.md#advisorylockholdermissing

      - alert: AdvisoryLockDuplicated
        expr: |
          group by (cluster, namespace, db_cluster, lock, verdict) (advisory_lock_verdict{verdict="duplicated"})
          * on (cluster, namespace, db_cluster, lock) group_left (severity, team)
          topk by (cluster, namespace, db_cluster, lock) (1, advisory_lock_info)
        keep_firing_for: 4m
        labels:
          verdict: ''
        annotations:
          summary: 'Lock {{ $labels.lock }} on {{ $labels.db_cluster }} is held on two servers at once'
          description: *verdict
          runbook_url: docs/runbook.md#advisorylockduplicated

      - alert: AdvisoryLockInterrupted
        expr: |
          group by (cluster, namespace, db_cluster, lock, verdict) (advisory_lock_verdict{verdict="interrupted"})
          * on (cluster, namespace, db_cluster, lock) group_left (team)
          topk by (cluster, namespace, db_cluster, lock) (1, advisory_lock_info)
        keep_firing_for: 4m
        labels:
          severity: warning
          verdict: ''
        annotations:
          summary: 'Lock {{ $labels.lock }} on {{ $labels.db_cluster }} was lost in a restart or failover'
          description: *verdict
          runbook_url: docs/runbook.md#advisorylockinterrupted

      - alert: AdvisoryLockTableFilling
        expr: |
          max by (cluster, namespace, db_cluster, member) (
            sum without (lock) (advisory_lock_holders) / advisory_lock_member_lock_table_capacity > 0.5
          )
          * on (cluster, namespace, db_cluster) group_left (team)
          topk by (cluster, namespace, db_cluster) (1, advisory_lock_cluster_info)
        for: 5m
        keep_firing_for: 4m
        labels:
          severity: warning
        annotations: &table-filling
          summary: 'The lock table of {{ $labels.member }} in {{ $labels.db_cluster }} is filling up'
          description: |-
            {{ $member := printf "cluster=~`\\Q%s\\E|`,namespace=~`\\Q%s\\E|`,db_cluster=%q,member=%q" $labels.cluster $labels.namespace $labels.db_cluster $labels.member -}}
            {{ $most := printf "topk(1, advisory_lock_holders{%s} > 0)" $member -}}
            {{ if ge $value 1.0 }}The table is full, or about to be.{{ else }}Advisory locks take {{ humanizePercentage $value }} of its nominal capacity.{{ end -}}
            {{ " " }}Once it is full, PostgreSQL refuses writes and new connections.
            {{- range printf "%[1]s or topk(1, advisory_lock_key_held_age_seconds{%[2]s} and on (lock) %[1]s)" $most $member | query | sortByLabel "session" }}
              {{- if .Labels.session }} The oldest listed is key {{ printf "%q" .Labels.key }}, held by session {{ .Labels.session }} for {{ humanizeDuration .Value }}.
              {{- else }} Lock {{ .Labels.lock }} has {{ printf "%.0f" .Value }} holds.{{ end }}
            {{- end }}
          runbook_url: docs/runbook.md#advisorylocktablefilling

      - alert: AdvisoryLockTableFilling
        expr: |
          max by (cluster, namespace, db_cluster, member) (
            sum without (lock) (advisory_lock_holders) / advisory_lock_member_lock_table_capacity > 0.8
            or advisory_lock_member_problem{reason="lock_table_full"}
          )
          * on (cluster, namespace, db_cluster) group_left (team)
          topk by (cluster, namespace, db_cluster) (1, advisory_lock_cluster_info)
        for: 1m
        keep_firing_for: 4m
        labels:
          severity: critical
        annotations: *table-filling

  - name: advisory-lock-exporter
    rules:
      - alert: AdvisoryLockMemberDown
        expr: |
          (max by (cluster, namespace, db_cluster, member) (advisory_lock_member_up) == 0)
          * on (cluster, namespace, db_cluster) group_left (team)
          topk by (cluster, namespace, db_cluster) (1, advisory_lock_cluster_info)
        for: 5m
        keep_firing_for: 4m
        labels:
          severity: warning
        annotations:
          summary: 'Locks on {{ $labels.member }} in {{ $labels.db_cluster }} cannot be seen'
          description: |-
            {{ $member := printf "cluster=~`\\Q%s\\E|`,namespace=~`\\Q%s\\E|`,db_cluster=%q,member=%q" $labels.cluster $labels.namespace $labels.db_cluster $labels.member -}}
            No exporter gets a usable sample, so a lock forgotten there raises no alert.
            {{- range printf "group by (reason) (advisory_lock_member_problem{%s})" $member | query | sortByLabel "reason" }} Problem: {{ .Labels.reason }}.{{ end }} Run `advisory-lock-exporter check` for the remedy.
          runbook_url: docs/runbook.md#advisorylockmemberdown

      - alert: AdvisoryLockMemberDegraded
        expr: |
          (
            # Seen, but by no replica without a problem.
            max by (cluster, namespace, db_cluster, member) (advisory_lock_member_up) == 1
            unless on (cluster, namespace, db_cluster, member) (
              advisory_lock_member_up == 1 unless ignoring (reason) advisory_lock_member_problem
            )
            # Or mostly down, but never for long enough to raise AdvisoryLockMemberDown.
            or max by (cluster, namespace, db_cluster, member) (avg_over_time(advisory_lock_member_up[10m])) < 0.5
            and max by (cluster, namespace, db_cluster, member) (max_over_time(advisory_lock_member_up[5m])) == 1
          )
          * on (cluster, namespace, db_cluster) group_left (team)
          topk by (cluster, namespace, db_cluster) (1, advisory_lock_cluster_info)
        for: 15m
        keep_firing_for: 4m
        labels:
          severity: warning
        annotations:
          summary: 'Locks on {{ $labels.member }} in {{ $labels.db_cluster }} are only partly seen'
          description: |-
            {{ $member := printf "cluster=~`\\Q%s\\E|`,namespace=~`\\Q%s\\E|`,db_cluster=%q,member=%q" $labels.cluster $labels.namespace $labels.db_cluster $labels.member -}}
            Samples are incomplete or often fail, so holders may be missing and ages too low.
            {{- range printf "group by (reason) (max_over_time(advisory_lock_member_problem{%s}[5m]))" $member | query | sortByLabel "reason" }} Problem: {{ .Labels.reason }}.{{ end }} Run `advisory-lock-exporter check` for the remedy.
          runbook_url: docs/runbook.md#advisorylockmemberdegraded

      - alert: AdvisoryLockNoPrimary
        expr: |
          group by (cluster, namespace, db_cluster) (advisory_lock_cluster_problem{reason="no_primary"})
          * on (cluster, namespace, db_cluster) group_left (team)
          topk by (cluster, namespace, db_cluster) (1, advisory_lock_cluster_info)
        for: 5m
        keep_firing_for: 4m
        labels:
          severity: warning
        annotations:
          summary: 'The primary of {{ $labels.db_cluster }} is not watched'
          description: Every member is a replica, so a lock forgotten on the primary raises no alert. Add the primary to the cluster's url, or set replicas-only = true.
          runbook_url: docs/runbook.md#advisorylocknoprimary

      - alert: AdvisoryLockDiscoveryFailing
        expr: |
          group by (cluster, namespace, db_cluster) (advisory_lock_cluster_problem{reason="discovery"})
          * on (cluster, namespace, db_cluster) group_left (team)
          topk by (cluster, namespace, db_cluster) (1, advisory_lock_cluster_info)
        for: 15m
        keep_firing_for: 4m
        labels:
          severity: warning
        annotations:
          summary: 'The members of {{ $labels.db_cluster }} cannot be looked up'
          description: The exporter watches only the members that it last found, if any, so a new server goes unseen. Run `advisory-lock-exporter check` for the remedy.
          runbook_url: docs/runbook.md#advisorylockdiscoveryfailing

      - alert: AdvisoryLockConfigReloadFailed
        expr: |
          min by (cluster, namespace, job) (advisory_lock_exporter_config_last_reload_successful) == 0
        for: 5m
        keep_firing_for: 4m
        labels:
          severity: warning
        annotations:
          summary: advisory-lock-exporter refused its new configuration
          description: |-
            {{ $job := printf "cluster=~`\\Q%s\\E|`,namespace=~`\\Q%s\\E|`,job=%q" $labels.cluster $labels.namespace $labels.job -}}
            The last good configuration is still running, but a restart may fail. The log gives the file and line of each error.
            {{- range printf "advisory_lock_exporter_config_last_reload_successful{%s} == 0" $job | query | sortByLabel "instance" }}
            - {{ .Labels.instance }}
            {{- end }}
          runbook_url: docs/runbook.md#advisorylockconfigreloadfailed

      - alert: AdvisoryLockExporterAbsent
        expr: |
          group by (cluster, namespace, db_cluster, team) (
            # The last exporter to report on the cluster did so until it went away. If it lived on, a reload removed the cluster.
            topk by (cluster, namespace, db_cluster) (1, max_over_time((time() * advisory_lock_cluster_info)[1d:2m]))
            >= on (cluster, namespace, job, instance) group_left ()
            max by (cluster, namespace, job, instance) (max_over_time((time() * advisory_lock_exporter_build_info)[1d:2m]))
          )
          unless on (cluster, namespace, db_cluster) advisory_lock_cluster_info
          or on () absent(advisory_lock_exporter_build_info)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ with $labels.db_cluster }}No advisory-lock-exporter reports on {{ . }}{{ else }}No advisory-lock-exporter is being scraped{{ end }}'
          description: The exporter is down or Prometheus cannot scrape it, so a forgotten lock raises no alert.
          runbook_url: docs/runbook.md#advisorylockexporterabsent
