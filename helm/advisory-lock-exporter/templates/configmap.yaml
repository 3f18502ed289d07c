{{- range include "advisory-lock-exporter.shards" . | fromJsonArray }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "advisory-lock-exporter.metadata" (dict "root" $ "name" .name "with" (pick . "labels")) | nindent 2 }}
data:
  {{- /* JSON is HOCON, and unlike Helm's other output it writes 1000000 without an exponent. */}}
  exporter.conf: |
    {{- toPrettyJson .config | nindent 4 }}
{{- end }}
