{{- if .Values.networkPolicy.enabled }}
{{- $peers := dict "podSelector" (dict "matchLabels" (include "advisory-lock-exporter.selectorLabels" . | fromYaml)) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "advisory-lock-exporter.metadata" (dict "root" .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "advisory-lock-exporter.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - ports:
        - port: {{ include "advisory-lock-exporter.port" . }}
      {{- with .Values.networkPolicy.from }}
      from:
        {{- append . $peers | toYaml | nindent 8 }}
      {{- end }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    - to: [{{ toJson $peers }}]
      ports:
        - port: {{ include "advisory-lock-exporter.port" $ }}
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
