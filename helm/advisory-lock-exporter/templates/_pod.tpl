{{/* The pod of one shard. Takes "root" and "shard". */}}
{{- define "advisory-lock-exporter.pod" -}}
{{- $root := .root -}}
{{- $values := .root.Values -}}
{{- $shard := .shard -}}
{{- $secrets := include "advisory-lock-exporter.secretsOf" $shard.config | fromJson -}}
{{- $secretNames := keys $secrets | sortAlpha -}}
{{- /* Recreate starts no successor until this pod has gone, so nobody would ask it. */ -}}
{{- $recreate := eq (dig "type" "" ($values.strategy | default dict)) "Recreate" -}}
{{- $handover := $recreate | ternary 0 (int $values.handoverSeconds) -}}
serviceAccountName: {{ include "advisory-lock-exporter.serviceAccountName" $root | quote }}
automountServiceAccountToken: false
enableServiceLinks: false
terminationGracePeriodSeconds: {{ add $handover 30 }}
securityContext:
  {{- toYaml $values.podSecurityContext | nindent 2 }}
{{- range $field := list "imagePullSecrets" "initContainers" "nodeSelector" "tolerations" "affinity" "priorityClassName" "dnsConfig" "hostAliases" }}
{{- if get $values $field }}
{{ pick $values $field | toYaml }}
{{- end }}
{{- end }}
{{- with $values.topologySpreadConstraints }}
topologySpreadConstraints:
  {{- range . }}
  - {{ hasKey . "labelSelector" | ternary . (merge (dict "labelSelector" (dict "matchLabels" $shard.labels)) .) | toYaml | indent 4 | trim }}
  {{- end }}
{{- end }}
containers:
  - name: exporter
    image: {{ include "advisory-lock-exporter.image" $root | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    args:
      - --config.file=/etc/advisory-lock-exporter/exporter.conf
      - --log.level={{ $values.log.level }}
      - --log.format={{ $values.log.format }}
    env:
      - name: JAVA_OPTS
        value: {{ quote $values.javaOpts }}
      {{- with $values.extraEnv }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    ports:
      - name: metrics
        containerPort: {{ include "advisory-lock-exporter.port" $root }}
    {{- $scheme := include "advisory-lock-exporter.scheme" $root | upper }}
    {{- range $probe, $path := dict "startupProbe" "/-/healthy" "livenessProbe" "/-/healthy" "readinessProbe" "/-/ready" }}
    {{- with get $values $probe }}
    {{ $probe }}:
      httpGet: {path: {{ $path }}, port: metrics, scheme: {{ $scheme }}}
      {{- toYaml . | nindent 6 }}
    {{- end }}
    {{- end }}
    {{- with $handover }}
    lifecycle:
      preStop:
        exec: {command: [sleep, {{ quote . }}]}
    {{- end }}
    resources:
      {{- toYaml $values.resources | nindent 6 }}
    securityContext:
      {{- toYaml $values.securityContext | nindent 6 }}
    terminationMessagePolicy: FallbackToLogsOnError
    {{- /* Whole directories: the kubelet never updates a file that is mounted by subPath. */}}
    volumeMounts:
      - name: config
        mountPath: /etc/advisory-lock-exporter
        readOnly: true
      - name: exporter-state
        mountPath: /var/lib/advisory-lock-exporter
      {{- range $index, $secret := $secretNames }}
      - name: secret-{{ $index }}
        mountPath: /secrets/{{ $secret }}
        readOnly: true
      {{- end }}
      {{- with $values.extraVolumeMounts }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
  {{- with $values.extraContainers }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
volumes:
  - name: config
    configMap:
      name: {{ quote $shard.name }}
  - name: exporter-state
    emptyDir: {}
  {{- range $index, $secret := $secretNames }}
  - name: secret-{{ $index }}
    secret:
      secretName: {{ quote $secret }}
      {{- /* A missing Secret or key then costs only the cluster that needs it. */}}
      optional: true
      items:
        {{- range get $secrets $secret }}
        - {key: {{ quote . }}, path: {{ quote . }}}
        {{- end }}
  {{- end }}
  {{- with $values.extraVolumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}
