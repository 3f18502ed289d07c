{{- if .Values.dashboards.enabled }}
{{- range $dashboard := list "fleet" "cluster" }}
{{- $name := printf "%s-dashboard-%s" (include "advisory-lock-exporter.fullname" $) $dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "advisory-lock-exporter.metadata" (dict "root" $ "name" $name "with" $.Values.dashboards) | nindent 2 }}
data:
  {{- /* The sidecar writes every chart's dashboards into one directory, under these keys. */}}
  advisory-lock-exporter-{{ $dashboard }}.json: |
    {{- $.Files.Get (printf "files/%s.json" $dashboard) | trim | nindent 4 }}
{{- end }}
{{- end }}
