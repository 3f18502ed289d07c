apiVersion: v1
kind: Service
metadata:
  {{- include "advisory-lock-exporter.metadata" (dict "root" . "with" .Values.service) | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  ports:
    - name: metrics
      port: {{ int .Values.service.port }}
      targetPort: metrics
      appProtocol: {{ include "advisory-lock-exporter.scheme" . }}
  selector:
    {{- include "advisory-lock-exporter.selectorLabels" . | nindent 4 }}
