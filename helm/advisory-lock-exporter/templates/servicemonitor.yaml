{{- if .Values.serviceMonitor.enabled }}
{{- $monitor := .Values.serviceMonitor }}
{{- $web := .Values.config.web }}
{{- $namespace := include "advisory-lock-exporter.namespace" . }}
{{- $endpoint := dict "port" "metrics" "path" "/metrics" "scheme" (include "advisory-lock-exporter.scheme" .) }}
{{- range $field := list "interval" "scrapeTimeout" "relabelings" "metricRelabelings" "tlsConfig" "authorization" }}
  {{- with get $monitor $field }}
    {{- $_ := set $endpoint $field . }}
  {{- end }}
{{- end }}

{{- with $web.tls }}
  {{- $given := $monitor.tlsConfig | default dict }}
  {{- if and (get . "client-ca-file") (not (or $given.cert $given.certFile)) }}
    {{- fail "config.web.tls.client-ca-file is set, so Prometheus needs a client certificate: set serviceMonitor.tlsConfig.cert and .keySecret." }}
  {{- end }}
  {{- /* Prometheus connects to each pod's address, which is in no certificate. */}}
  {{- $tls := dict "serverName" (printf "%s.%s.svc" (include "advisory-lock-exporter.fullname" $) $namespace) }}
  {{- $secret := get . "cert-file" | include "advisory-lock-exporter.secretAt" | fromYaml }}
  {{- if and $secret (not (pick $given "ca" "caFile" "insecureSkipVerify")) }}
    {{- $_ := set $tls "ca" (dict "secret" (set $secret "key" "ca.crt")) }}
  {{- end }}
  {{- $_ := set $endpoint "tlsConfig" (mergeOverwrite $tls $given) }}
{{- end }}

{{- if and (get $web "bearer-token-file") (not $monitor.authorization) }}
  {{- $secret := get $web "bearer-token-file" | include "advisory-lock-exporter.secretAt" | fromYaml }}
  {{- if not $secret }}
    {{- fail "config.web.bearer-token-file is not under /secrets, so the chart cannot tell Prometheus the token: set serviceMonitor.authorization." }}
  {{- end }}
  {{- $_ := set $endpoint "authorization" (dict "type" "Bearer" "credentials" $secret) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "advisory-lock-exporter.metadata" (dict "root" . "with" $monitor) | nindent 2 }}
spec:
  namespaceSelector:
    matchNames: [{{ quote $namespace }}]
  selector:
    matchLabels:
      {{- include "advisory-lock-exporter.selectorLabels" . | nindent 6 }}
  {{- with $monitor.podTargetLabels }}
  podTargetLabels: {{ toJson . }}
  {{- end }}
  endpoints:
    {{- list $endpoint | toYaml | nindent 4 }}
{{- end }}
