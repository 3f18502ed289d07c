{{/* The "name" and "key" of the Secret behind a path, as YAML; nothing for a path outside /secrets. */}}
{{- define "advisory-lock-exporter.secretAt" -}}
{{- if hasPrefix "/secrets/" . -}}
  {{- if not (regexMatch "^/secrets/[a-z0-9]([a-z0-9.-]*[a-z0-9])?/[A-Za-z0-9._-]+$" .) -}}
    {{- fail (printf "config: %q must have the form /secrets/NAME/KEY, for the key KEY of the Secret NAME." .) -}}
  {{- end -}}
  {{- dict "name" (dir . | base) "key" (base .) | toYaml -}}
{{- end -}}
{{- end -}}

{{/* The keys that a configuration reads, by the name of their Secret, as a JSON object of arrays. */}}
{{- define "advisory-lock-exporter.secretsOf" -}}
{{- $keys := dict -}}
{{- range append .clusters .web -}}
  {{- /* A connection string names files too, as in ?sslrootcert=/secrets/db/ca.crt. */ -}}
  {{- $paths := regexSplit "[&= ']" (.url | default "") -1 -}}
  {{- range $setting, $value := merge dict . (.tls | default dict) -}}
    {{- if hasSuffix "-file" $setting -}}
      {{- $paths = append $paths $value -}}
    {{- end -}}
  {{- end -}}
  {{- range $paths -}}
    {{- with include "advisory-lock-exporter.secretAt" . | fromYaml -}}
      {{- $_ := set $keys .name (append (get $keys .name | default list) .key | uniq | sortAlpha) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toJson $keys -}}
{{- end -}}

{{/* The storage settings, as JSON: the pod's emptyDir, and every pod of the release as a peer, unless the values say otherwise. */}}
{{- define "advisory-lock-exporter.storage" -}}
{{- $host := printf "%s.%s.svc" (include "advisory-lock-exporter.peersName" .) (include "advisory-lock-exporter.namespace" .) -}}
{{- $peers := printf "%s://%s:%s" (include "advisory-lock-exporter.scheme" .) $host (include "advisory-lock-exporter.port" .) -}}
{{- $storage := dict "path" "/var/lib/advisory-lock-exporter" "peers" (list $peers) -}}
{{- range $setting, $value := .Values.config.storage -}}
  {{- $_ := set $storage $setting $value -}}
{{- end -}}
{{- toJson $storage -}}
{{- end -}}

{{/*
The shards, as a JSON array of {name, labels, config}.

A cluster goes to the shard whose number hashes highest with the cluster's name. Unlike a remainder,
this moves only the new shard's share when one is added, and a cluster that moves may lose its ages.
Shard 0 has no suffix and always has its label, so its pods also outlive a change of "shards".
*/}}
{{- define "advisory-lock-exporter.shards" -}}
{{- include "advisory-lock-exporter.checkConfig" . -}}
{{- $fullname := include "advisory-lock-exporter.fullname" . -}}
{{- $shards := list -}}
{{- range $number := until (int .Values.shards) -}}
  {{- $name := eq $number 0 | ternary $fullname (printf "%s-shard-%d" (trunc 53 $fullname | trimSuffix "-") $number) -}}
  {{- $labels := include "advisory-lock-exporter.selectorLabels" $ | fromYaml -}}
  {{- $_ := set $labels "advisory-lock-exporter/shard" (toString $number) -}}
  {{- $config := set (omit $.Values.config "clusters") "clusters" list -}}
  {{- $_ := set $config "storage" (include "advisory-lock-exporter.storage" $ | fromJson) -}}
  {{- $shards = append $shards (dict "name" $name "labels" $labels "config" $config) -}}
{{- end -}}
{{- range $cluster := .Values.config.clusters -}}
  {{- $highest := "" -}}
  {{- $config := dict -}}
  {{- range $number, $shard := $shards -}}
    {{- $hash := printf "%d/%s" $number $cluster.name | sha256sum -}}
    {{- if gt $hash $highest -}}
      {{- $highest = $hash -}}
      {{- $config = $shard.config -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $config "clusters" (append $config.clusters $cluster) -}}
{{- end -}}
{{- toJson $shards -}}
{{- end -}}
