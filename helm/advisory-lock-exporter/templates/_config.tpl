{{/* Refuses what the schema cannot, or could only by printing a password. */}}
{{- define "advisory-lock-exporter.checkClusters" -}}
{{- $seen := dict -}}
{{- range .Values.config.clusters -}}
  {{- $withoutUser := regexReplaceAll "[?&]user=[^&]*" .url "" -}}
  {{- if or (hasKey . "password") (regexMatch "://.*:.*@" $withoutUser) (regexMatch "(?i)password=" .url) -}}
    {{- fail (printf "config.clusters: %q has a password, which would be readable in a ConfigMap. Put it in a Secret and set password-file: /secrets/NAME/KEY." .name) -}}
  {{- end -}}
  {{- if hasKey $seen .name -}}
    {{- fail (printf "config.clusters: two clusters are named %q." .name) -}}
  {{- end -}}
  {{- $_ := set $seen .name true -}}
{{- end -}}
{{- end -}}

{{/* The "name" and "key" of the Secret behind a path, as YAML; nothing for a path outside /secrets. */}}
{{- define "advisory-lock-exporter.secretAt" -}}
{{- if hasPrefix "/secrets/" . -}}
  {{- if not (regexMatch "^/secrets/[a-z0-9]([a-z0-9.-]*[a-z0-9])?/[A-Za-z0-9._-]+$" .) -}}
    {{- fail (printf "config: %q must have the form /secrets/NAME/KEY, for the key KEY of the Secret NAME." .) -}}
  {{- end -}}
  {{- dict "name" (dir . | base) "key" (base .) | toYaml -}}
{{- end -}}
{{- end -}}

{{/* The names of the Secrets that a configuration reads, as a JSON array. */}}
{{- define "advisory-lock-exporter.secretsOf" -}}
{{- $names := dict -}}
{{- range append .clusters .web -}}
  {{- /* A URL names files too, as in ?sslrootcert=/secrets/db/ca.crt. */ -}}
  {{- $paths := regexSplit "[&=]" (.url | default "") -1 -}}
  {{- range $setting, $value := merge dict . (.tls | default dict) -}}
    {{- if hasSuffix "-file" $setting -}}
      {{- $paths = append $paths $value -}}
    {{- end -}}
  {{- end -}}
  {{- range $paths -}}
    {{- with include "advisory-lock-exporter.secretAt" . | fromYaml -}}
      {{- $_ := set $names .name true -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- keys $names | sortAlpha | toJson -}}
{{- end -}}

{{/*
The shards, as a JSON array of {name, labels, config}.

A cluster goes to the shard whose number hashes highest with the cluster's name. Unlike a remainder,
this moves only the new shard's share when one is added, and a cluster that moves loses its ages.
Shard 0 has no suffix and always has its label, so its pods also outlive a change of "shards".
*/}}
{{- define "advisory-lock-exporter.shards" -}}
{{- include "advisory-lock-exporter.checkClusters" . -}}
{{- $fullname := include "advisory-lock-exporter.fullname" . -}}
{{- $shards := list -}}
{{- range $number := until (int .Values.shards) -}}
  {{- $name := eq $number 0 | ternary $fullname (printf "%s-shard-%d" (trunc 53 $fullname | trimSuffix "-") $number) -}}
  {{- $labels := include "advisory-lock-exporter.selectorLabels" $ | fromYaml -}}
  {{- $_ := set $labels "advisory-lock-exporter/shard" (toString $number) -}}
  {{- $config := set (omit $.Values.config "clusters") "clusters" list -}}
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
