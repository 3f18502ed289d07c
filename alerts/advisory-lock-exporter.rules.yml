# Alerting rules for advisory-lock-exporter, for Prometheus 2.42 or later. See docs/alerts.md.
#
# No rule names a job. Each aggregates the exporter's replicas away and keeps `cluster` and `namespace`,
# which may be absent. Who holds a lock goes in the annotations, so a new holder does not page again.
groups:
  - name: advisory-locks
    rules:
      - alert: AdvisoryLockForgotten
        expr: |
          max by (cluster, namespace, db_cluster, lock) (advisory_lock_overdue_holds) > 0
          or
          max by (cluster, namespace, db_cluster, lock) (ALERTS{alertname="AdvisoryLockForgotten", alertstate="firing"})
          and on (cluster, namespace, db_cluster, lock) (
            # A restarted exporter has not watched for long enough to say that the hold is within its limit.
            (
              advisory_lock_held_age_upper_bound_seconds > ignoring (member) group_left () advisory_lock_hold_limit_seconds
              unless
              advisory_lock_held_age_seconds > ignoring (member) group_left () advisory_lock_hold_limit_seconds
            )
            or
            # No replica sees the member, and the hold was there when one last did.
            (
              last_over_time(advisory_lock_held_age_upper_bound_seconds[15m])
                > ignoring (member) group_left () last_over_time(advisory_lock_hold_limit_seconds[15m])
              unless on (cluster, namespace, db_cluster, member) advisory_lock_member_up == 1
            )
          )
        labels:
          severity: warning
        annotations:
          summary: 'Lock {{ $labels.lock }} on {{ $labels.db_cluster }} is held past its limit'
          description: |-
            {{ $lock := printf "{cluster=%q,namespace=%q,db_cluster=%q,lock=%q}" $labels.cluster $labels.namespace $labels.db_cluster $labels.lock -}}
            {{ $overdue := printf "advisory_lock_overdue_holds%s > 0" $lock -}}
            {{ $suspect := printf "(%s or on () advisory_lock_held_age_upper_bound_seconds%[2]s > ignoring (member) group_left () advisory_lock_hold_limit_seconds%[2]s)" $overdue $lock -}}
            {{ with printf "topk(1, advisory_lock_held_age_seconds%s and %s)" $lock $suspect | query -}}
              Held for at least {{ first . | value | humanizeDuration }} on {{ first . | label "member" }}
              {{- range printf "max(advisory_lock_hold_limit_seconds%s)" $lock | query }} (limit {{ humanizeDuration .Value }}){{ end }}
              {{- range printf "sum(max by (member) (advisory_lock_waiters%s))" $lock | query }}, {{ printf "%.0f" .Value }} waiting{{ end }}.
              {{- if not (query $overdue) }} The exporter cannot tell the full age, as after a restart.{{ end }}
              {{- $holds := printf "topk by (member, database, key, mode, session) (1, advisory_lock_key_held_age_seconds%s)" $lock }}
              {{- range printf "sort_desc(topk(3, %[1]s > on () group_left () max(advisory_lock_hold_limit_seconds%[2]s) or on () %[1]s and on (member) %[3]s unless on () %[4]s))" $holds $lock $suspect $overdue | query }}
            - Key {{ printf "%q" .Labels.key }}{{ with .Labels.database }} in {{ printf "%q" . }}{{ end }} on {{ .Labels.member }}: session {{ .Labels.session }}
                {{- with .Labels.user }}, user {{ printf "%q" . }}{{ end }}{{ with .Labels.application }}, application {{ printf "%q" . }}{{ end }}
                {{- with .Labels.client }}, client {{ . }}{{ end }}, {{ .Labels.mode }} for {{ humanizeDuration .Value }}
              {{- else }} Run `advisory-lock-exporter locks` to see the holder.
              {{- end }}
            {{- else -}}
              The lock was held when its server was last seen. No exporter sees that server now.
            {{- end }}
          runbook_url: docs/runbook.md#advisorylockforgotten

      - alert: AdvisoryLockBlocking
        # Overdue waiters now and also over a minute ago: either the same ones, or a contender that retries.
        expr: |
          max by (cluster, namespace, db_cluster, lock) (advisory_lock_overdue_waiters) > 0
          and max by (cluster, namespace, db_cluster, lock) (max_over_time(advisory_lock_overdue_waiters[30m] offset 1m)) > 0
          or
          max by (cluster, namespace, db_cluster, lock) (ALERTS{alertname="AdvisoryLockBlocking", alertstate="firing"})
          and on (cluster, namespace, db_cluster, lock) (
            # A short pause between retries.
            (
              max_over_time(advisory_lock_overdue_waiters[2m]) > 0
              and on (cluster, namespace, db_cluster, member, lock) advisory_lock_holders > 0
            )
            or
            # A longer one, unless the queue has drained and the holder is new.
            (
              max_over_time(advisory_lock_overdue_waiters[10m]) > 0
              and on (cluster, namespace, db_cluster, member, lock) (
                advisory_lock_waiters > 0 or advisory_lock_held_age_upper_bound_seconds > 5 * 60
              )
            )
            or
            # Up to an hour, while the hold is overdue, may be (as in AdvisoryLockForgotten), or is out of sight.
            (
              max_over_time(advisory_lock_waiters[1h]) > 0
              and on (cluster, namespace, db_cluster, member, lock) (
                advisory_lock_overdue_holds > 0
                or (
                  advisory_lock_held_age_upper_bound_seconds > ignoring (member) group_left () advisory_lock_hold_limit_seconds
                  unless
                  advisory_lock_held_age_seconds > ignoring (member) group_left () advisory_lock_hold_limit_seconds
                )
                or (
                  last_over_time(advisory_lock_holders[15m]) > 0
                  unless on (cluster, namespace, db_cluster, member) advisory_lock_member_up == 1
                )
              )
            )
          )
        labels:
          severity: critical
        annotations:
          summary: 'Sessions are stuck behind lock {{ $labels.lock }} on {{ $labels.db_cluster }}'
          description: |-
            {{ $lock := printf "{cluster=%q,namespace=%q,db_cluster=%q,lock=%q}" $labels.cluster $labels.namespace $labels.db_cluster $labels.lock -}}
            {{ with printf "topk(1, advisory_lock_held_age_seconds%[1]s and advisory_lock_overdue_waiters%[1]s > 0 or on () advisory_lock_held_age_seconds%[1]s and advisory_lock_holders%[1]s > 0)" $lock | query -}}
              {{ range printf "sum(max by (member) (advisory_lock_waiters%s)) > 0" $lock | query }}{{ printf "%.0f" .Value }} waiting
                {{- range printf "max(advisory_lock_wait_age_seconds%s)" $lock | query }}, the longest for {{ humanizeDuration .Value }}{{ end }}.
              {{- else }}Nobody waits at this moment, but sessions have been waiting and giving up.
              {{- end }} Held for at least {{ first . | value | humanizeDuration }} on {{ first . | label "member" }}.
              {{- $holds := printf "topk by (member, database, key, mode, session) (1, advisory_lock_key_held_age_seconds%s)" $lock }}
              {{- $overdueAndWanted := printf "%s > on () group_left () max(advisory_lock_hold_limit_seconds%[2]s) and on (member, database, key) max_over_time(advisory_lock_key_waiters%[2]s[1h]) > 0" $holds $lock }}
              {{- $wantedNow := printf "%s and on (member, database, key) advisory_lock_key_waiters%s > 0" $holds $lock }}
              {{- range printf "sort_desc(topk(3, %s or on () %s or on () topk(1, %s)))" $overdueAndWanted $wantedNow $holds | query }}
            - Key {{ printf "%q" .Labels.key }}{{ with .Labels.database }} in {{ printf "%q" . }}{{ end }} on {{ .Labels.member }}: session {{ .Labels.session }}
                {{- with .Labels.user }}, user {{ printf "%q" . }}{{ end }}{{ with .Labels.application }}, application {{ printf "%q" . }}{{ end }}
                {{- with .Labels.client }}, client {{ . }}{{ end }}, {{ .Labels.mode }} for {{ humanizeDuration .Value }}
              {{- else }} Run `advisory-lock-exporter locks` to see the holder.
              {{- end }}
            {{- else -}}
              The lock was held when its server was last seen. No exporter sees that server now.
            {{- end }}
          runbook_url: docs/runbook.md#advisorylockblocking

      - alert: AdvisoryLockHolderBlocksSessions
        expr: |
          max by (cluster, namespace, db_cluster, lock) (advisory_lock_blocked_age_seconds) > 300
        # PostgreSQL 13 does not say when a wait began, so a restarted exporter needs 5 minutes to get here again.
        keep_firing_for: 10m
        labels:
          severity: critical
        annotations:
          summary: 'The holder of lock {{ $labels.lock }} on {{ $labels.db_cluster }} is blocking other work'
          description: |-
            {{ $lock := printf "{cluster=%q,namespace=%q,db_cluster=%q,lock=%q}" $labels.cluster $labels.namespace $labels.db_cluster $labels.lock -}}
            A session has waited {{ humanizeDuration $value }} for a table, row or transaction of the holder
            {{- range printf "topk(1, advisory_lock_blocked_age_seconds%s)" $lock | query }} on {{ .Labels.member }}{{ end }}. A migration may be waiting for itself.
            {{- range printf "sort_desc(topk(3, topk by (member, database, key, mode, session) (1, advisory_lock_key_held_age_seconds%[1]s) and on (member) advisory_lock_blocked_age_seconds%[1]s > 300))" $lock | query }}
            - Key {{ printf "%q" .Labels.key }}{{ with .Labels.database }} in {{ printf "%q" . }}{{ end }} on {{ .Labels.member }}: session {{ .Labels.session }}
              {{- with .Labels.user }}, user {{ printf "%q" . }}{{ end }}{{ with .Labels.application }}, application {{ printf "%q" . }}{{ end }}
              {{- with .Labels.client }}, client {{ . }}{{ end }}, {{ .Labels.mode }} for {{ humanizeDuration .Value }}
            {{- else }} Run `advisory-lock-exporter locks` to see the holder.
            {{- end }}
          runbook_url: docs/runbook.md#advisorylockholderblockssessions

      - alert: AdvisoryLockHolderMissing
        # Judged only where a primary is up, and some replica has a whole view of each primary that is.
        expr: |
          sum by (cluster, namespace, db_cluster, lock) (
            max by (cluster, namespace, db_cluster, member, lock) (advisory_lock_holders)
          )
          < min by (cluster, namespace, db_cluster, lock) (advisory_lock_min_holders)
          and on (cluster, namespace, db_cluster) (advisory_lock_member_primary == 1 and advisory_lock_member_up == 1)
          unless on (cluster, namespace, db_cluster) (
            advisory_lock_member_primary == 1 and advisory_lock_member_up == 1
            unless on (cluster, namespace, db_cluster, member) (
              advisory_lock_member_up == 1
              unless ignoring (reason) advisory_lock_member_problem{reason=~"truncated|instrumentation"} == 1
            )
          )
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: 'Lock {{ $labels.lock }} on {{ $labels.db_cluster }} has too few holders'
          description: |-
            {{ $lock := printf "{cluster=%q,namespace=%q,db_cluster=%q,lock=%q}" $labels.cluster $labels.namespace $labels.db_cluster $labels.lock -}}
            {{ printf "%.0f" $value }} holding{{ range printf "min(advisory_lock_min_holders%s)" $lock | query }}, at least {{ printf "%.0f" .Value }} expected{{ end }}. The work that it guards is probably not running.
            {{- range printf "topk(1, max_over_time(advisory_lock_key_held_age_seconds%[1]s[15m]) unless on (member, database, key, session) advisory_lock_key_held_age_seconds%[1]s)" $lock | query }}
            - Key {{ printf "%q" .Labels.key }}{{ with .Labels.database }} in {{ printf "%q" . }}{{ end }} on {{ .Labels.member }} was held by session {{ .Labels.session }}
              {{- with .Labels.user }}, user {{ printf "%q" . }}{{ end }}{{ with .Labels.application }}, application {{ printf "%q" . }}{{ end }}
              {{- with .Labels.client }}, client {{ . }}{{ end }}
            {{- end }}
          runbook_url: docs/runbook.md#advisorylockholdermissing

      - alert: AdvisoryLockDuplicated
        expr: |
          max by (cluster, namespace, db_cluster, lock) (advisory_lock_duplicated_keys{lock!="unnamed"}) > 0
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations: &duplicated
          summary: 'Lock {{ $labels.lock }} on {{ $labels.db_cluster }} is held on two servers at once'
          description: |-
            {{ $lock := printf "{cluster=%q,namespace=%q,db_cluster=%q,lock=%q}" $labels.cluster $labels.namespace $labels.db_cluster $labels.lock -}}
            {{ printf "%.0f" $value }} {{ if eq $value 1.0 }}key is{{ else }}keys are{{ end }} held on more than one member, so the holders do not exclude each other.
            {{- $holds := printf "topk by (member, database, key) (1, advisory_lock_key_held_age_seconds%s)" $lock }}
            {{- range printf "sort_desc(topk(4, %[1]s and on (database, key) count by (database, key) (%[1]s) > 1))" $holds | query }}
            - Key {{ printf "%q" .Labels.key }}{{ with .Labels.database }} in {{ printf "%q" . }}{{ end }} on {{ .Labels.member }}: session {{ .Labels.session }}
              {{- with .Labels.user }}, user {{ printf "%q" . }}{{ end }}{{ with .Labels.application }}, application {{ printf "%q" . }}{{ end }}
              {{- with .Labels.client }}, client {{ . }}{{ end }}, {{ .Labels.mode }} for {{ humanizeDuration .Value }}
            {{- else }} Run `advisory-lock-exporter locks` to see the holders.
            {{- end }}
          runbook_url: docs/runbook.md#advisorylockduplicated

      # Nobody has said what an unnamed key is for: it may be meant to be held once per server.
      - alert: AdvisoryLockDuplicated
        expr: |
          max by (cluster, namespace, db_cluster, lock) (advisory_lock_duplicated_keys{lock="unnamed"}) > 0
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations: *duplicated

      - alert: AdvisoryLockInterrupted
        expr: |
          max by (cluster, namespace, db_cluster, lock) (
            increase(advisory_lock_interrupted_holds_total[15m]) > 0
            or
            # increase() misses a counter that was never scraped at zero. It is new if its member was scraped without it...
            advisory_lock_interrupted_holds_total > 0
            and count_over_time(advisory_lock_interrupted_holds_total[15m])
              < ignoring (lock) group_left () count_over_time(advisory_lock_member_up[15m])
            or
            # ...or if the exporter has only just started.
            advisory_lock_interrupted_holds_total > 0
            and ignoring (db_cluster, member, lock) time() - process_start_time_seconds < 15 * 60
          )
        keep_firing_for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'Lock {{ $labels.lock }} on {{ $labels.db_cluster }} was lost in a restart or failover'
          description: |-
            {{ $lock := printf "{cluster=%q,namespace=%q,db_cluster=%q,lock=%q}" $labels.cluster $labels.namespace $labels.db_cluster $labels.lock -}}
            The holder may still be working while another takes the lock, so the job may run twice. The exporter's log names the holder under event=interrupted.
            {{- $gone := printf "max_over_time(advisory_lock_key_held_age_seconds%[1]s[15m]) unless advisory_lock_key_held_age_seconds%[1]s" $lock }}
            {{- range printf "sort_desc(topk(3, topk by (member, database, key, mode, session) (1, (%s) and on (job, instance, member) advisory_lock_interrupted_holds_total%s > 0)))" $gone $lock | query }}
            - Key {{ printf "%q" .Labels.key }}{{ with .Labels.database }} in {{ printf "%q" . }}{{ end }} on {{ .Labels.member }} was held by session {{ .Labels.session }}
              {{- with .Labels.user }}, user {{ printf "%q" . }}{{ end }}{{ with .Labels.application }}, application {{ printf "%q" . }}{{ end }}
              {{- with .Labels.client }}, client {{ . }}{{ end }}, {{ .Labels.mode }} for {{ humanizeDuration .Value }}
            {{- end }}
          runbook_url: docs/runbook.md#advisorylockinterrupted

      - alert: AdvisoryLockTableFilling
        expr: |
          max by (cluster, namespace, db_cluster, member) (
            sum without (lock) (advisory_lock_holders) / advisory_lock_member_lock_table_capacity
          ) > 0.5
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations: &table-filling
          summary: 'The lock table of {{ $labels.member }} in {{ $labels.db_cluster }} is filling up'
          description: |-
            {{ $member := printf "cluster=%q,namespace=%q,db_cluster=%q,member=%q" $labels.cluster $labels.namespace $labels.db_cluster $labels.member -}}
            {{ if printf "advisory_lock_member_problem{%s,reason='lock_table_full'} == 1" $member | query -}}
              The table is full: PostgreSQL is refusing writes and new connections.
            {{- else -}}
              Advisory locks take {{ humanizePercentage $value }} of its nominal capacity. Once it is full, PostgreSQL refuses writes and new connections.
            {{- end }}
            {{- range printf "topk(1, advisory_lock_holders{%s} > 0)" $member | query }} Lock {{ .Labels.lock }} has {{ printf "%.0f" .Value }} holds.
              {{- range printf "topk(1, advisory_lock_key_held_age_seconds{%s,lock=%q})" $member .Labels.lock | query }} The oldest listed:
            - Key {{ printf "%q" .Labels.key }}{{ with .Labels.database }} in {{ printf "%q" . }}{{ end }}: session {{ .Labels.session }}
                {{- with .Labels.user }}, user {{ printf "%q" . }}{{ end }}{{ with .Labels.application }}, application {{ printf "%q" . }}{{ end }}
                {{- with .Labels.client }}, client {{ . }}{{ end }}, {{ .Labels.mode }} for {{ humanizeDuration .Value }}
              {{- end }}
            {{- end }}
          runbook_url: docs/runbook.md#advisorylocktablefilling

      - alert: AdvisoryLockTableFilling
        expr: |
          max by (cluster, namespace, db_cluster, member) (
            sum without (lock) (advisory_lock_holders) / advisory_lock_member_lock_table_capacity
          ) > 0.8
          or
          max by (cluster, namespace, db_cluster, member) (advisory_lock_member_problem{reason="lock_table_full"}) == 1
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations: *table-filling

  - name: advisory-lock-exporter
    rules:
      - alert: AdvisoryLockMemberDown
        expr: |
          max by (cluster, namespace, db_cluster, member) (advisory_lock_member_up) == 0
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'Locks on {{ $labels.member }} in {{ $labels.db_cluster }} cannot be seen'
          description: |-
            No exporter gets a usable sample, so a lock forgotten there raises no alert.
            {{- range printf "max by (reason) (advisory_lock_member_problem{cluster=%q,namespace=%q,db_cluster=%q,member=%q}) == 1" $labels.cluster $labels.namespace $labels.db_cluster $labels.member | query | sortByLabel "reason" }} Problem: {{ .Labels.reason }}.{{ end }} Run `advisory-lock-exporter check` for the remedy.
          runbook_url: docs/runbook.md#advisorylockmemberdown

      - alert: AdvisoryLockMemberDegraded
        expr: |
          # Seen, but by no replica without a problem.
          max by (cluster, namespace, db_cluster, member) (advisory_lock_member_up) == 1
          unless on (cluster, namespace, db_cluster, member) (
            advisory_lock_member_up == 1 unless ignoring (reason) advisory_lock_member_problem == 1
          )
          or
          # Mostly down, but never for long enough to raise AdvisoryLockMemberDown.
          max by (cluster, namespace, db_cluster, member) (avg_over_time(advisory_lock_member_up[10m])) < 0.5
          and max by (cluster, namespace, db_cluster, member) (max_over_time(advisory_lock_member_up[5m])) == 1
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'Locks on {{ $labels.member }} in {{ $labels.db_cluster }} are only partly seen'
          description: |-
            Samples are incomplete or often fail, so holders may be missing and ages too low.
            {{- range printf "max by (reason) (max_over_time(advisory_lock_member_problem{cluster=%q,namespace=%q,db_cluster=%q,member=%q}[5m])) == 1" $labels.cluster $labels.namespace $labels.db_cluster $labels.member | query | sortByLabel "reason" }} Problem: {{ .Labels.reason }}.{{ end }} Run `advisory-lock-exporter check` for the remedy.
          runbook_url: docs/runbook.md#advisorylockmemberdegraded

      - alert: AdvisoryLockConfigReloadFailed
        expr: |
          min by (cluster, namespace, job) (advisory_lock_exporter_config_last_reload_successful) == 0
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: advisory-lock-exporter refused its new configuration
          description: |-
            The last good configuration is still running, but a restart may fail. The log gives the file and line of each error.
            {{- range printf "advisory_lock_exporter_config_last_reload_successful{cluster=%q,namespace=%q,job=%q} == 0" $labels.cluster $labels.namespace $labels.job | query | sortByLabel "instance" }}
            - {{ .Labels.instance }}
            {{- end }}
          runbook_url: docs/runbook.md#advisorylockconfigreloadfailed

      - alert: AdvisoryLockExporterAbsent
        expr: |
          (
            # A cluster whose exporter has gone. One that a reload removed leaves its exporter behind.
            group by (cluster, namespace, db_cluster) (
              present_over_time(advisory_lock_member_up[15m])
              unless ignoring (db_cluster, member) advisory_lock_exporter_config_last_reload_successful
            )
            or
            # It is remembered for a day, since it may have been retired together with its exporter.
            group by (cluster, namespace, db_cluster) (
              ALERTS{alertname="AdvisoryLockExporterAbsent", alertstate="firing", db_cluster!=""}
              unless ALERTS{alertname="AdvisoryLockExporterAbsent", alertstate="firing"} offset 1d
            )
          )
          unless on (cluster, namespace, db_cluster) advisory_lock_member_up
          or on ()
          absent(advisory_lock_exporter_build_info)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ with $labels.db_cluster }}No advisory-lock-exporter reports on {{ . }}{{ else }}No advisory-lock-exporter is being scraped{{ end }}'
          description: The exporter is down or Prometheus cannot scrape it, so a forgotten lock raises no alert.
          runbook_url: docs/runbook.md#advisorylockexporterabsent
