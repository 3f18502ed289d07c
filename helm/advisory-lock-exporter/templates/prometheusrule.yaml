{{- if .Values.prometheusRule.enabled }}
{{- $settings := .Values.prometheusRule }}
{{- $labels := $settings.additionalRuleLabels | default dict | deepCopy }}
{{- $disabled := $settings.disabled | default dict }}
{{- with pick $labels "alertname" "severity" "cluster" "namespace" "db_cluster" "member" "lock" "job" }}
  {{- fail (printf "prometheusRule.additionalRuleLabels: the rules tell their alerts apart by %s, so choose another name. Use serviceMonitor.relabelings to put a cluster label on the metrics." (keys . | sortAlpha | join ", ")) }}
{{- end }}
{{- /* The exporter gives some alerts these labels, and its value must win. */}}
{{- range $name, $value := pick $labels "team" "database" "key" }}
  {{- $_ := set $labels $name (contains "{{" $value | ternary $value (printf "{{ or $labels.%s %q }}" $name $value)) }}
{{- end }}
{{- /* The rules are handled as data, never by tpl: their annotations are Prometheus's templates. */}}
{{- $file := .Files.Get "files/rules.yml" | fromYaml }}
{{- $groups := list }}
{{- $alerts := list }}
{{- range $group := required "files/rules.yml holds no rules. It is a symbolic link: use the chart inside a checkout that has links, or run helm package there." $file.groups }}
  {{- $kept := list }}
  {{- range $rule := $group.rules }}
    {{- if $rule.alert }}
      {{- $alerts = append $alerts $rule.alert }}
      {{- $_ := set $rule "labels" (merge $rule.labels $labels) }}
      {{- with $settings.runbookBaseUrl }}
        {{- $docs := printf "%s/docs/" (trimSuffix "/" .) }}
        {{- range $name, $text := $rule.annotations }}
          {{- $_ := set $rule.annotations $name (replace "docs/" $docs $text) }}
        {{- end }}
      {{- end }}
    {{- end }}
    {{- if not (get $disabled ($rule.alert | default "")) }}
      {{- $kept = append $kept $rule }}
    {{- end }}
  {{- end }}
  {{- if $kept }}
    {{- $groups = append $groups (set $group "rules" $kept) }}
  {{- end }}
{{- end }}
{{- range $alert, $_ := $disabled }}
  {{- if not (has $alert $alerts) }}
    {{- fail (printf "prometheusRule.disabled: there is no alert %q. The alerts are %s." $alert (uniq $alerts | join ", ")) }}
  {{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "advisory-lock-exporter.metadata" (dict "root" . "with" $settings) | nindent 2 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
