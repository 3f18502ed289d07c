{{/*
Refuses a configuration that the exporter would refuse, where the schema cannot, or could only by printing a password.
Otherwise the upgrade would succeed, and the next pod would not start.
*/}}
{{- define "advisory-lock-exporter.checkConfig" -}}
{{- $config := .Values.config -}}
{{- $seen := dict -}}
{{- range $config.clusters -}}
  {{- if hasKey $seen (trim .name) -}}
    {{- fail (printf "config.clusters: two clusters are named %q." .name) -}}
  {{- end -}}
  {{- $_ := set $seen (trim .name) true -}}
  {{- include "advisory-lock-exporter.checkCluster" . -}}
  {{- include "advisory-lock-exporter.checkRules" (dict "config" $config "cluster" .name "rules" .locks) -}}
{{- end -}}
{{- include "advisory-lock-exporter.checkRules" (dict "config" $config "rules" $config.locks) -}}
{{- range $limit := list (list "sampling" "interval" "250ms" "1h") (list "sampling" "timeout" "100ms" "10m")
    (list "unnamed" "max-hold" "1ms" "3650d") (list "unnamed" "max-wait" "1ms" "3650d") -}}
  {{- with get (get $config (first $limit) | default dict) (index $limit 1) -}}
    {{- include "advisory-lock-exporter.checkDuration" (concat (list (slice $limit 0 2 | join "." | print "config.") .) (slice $limit 2)) -}}
  {{- end -}}
{{- end -}}
{{- with regexFind "\\$\\{\\??[A-Za-z_][\\w.-]*}" (toJson $config) -}}
  {{- fail (printf "config: the chart does not expand %s. Write the value, or use url-file, user-file or password-file." .) -}}
{{- end -}}
{{- if gt (include "advisory-lock-exporter.port" . | atoi) 65535 -}}
  {{- fail "config.web.listen-address: write a port from 1 to 65535." -}}
{{- end -}}
{{- end -}}

{{- define "advisory-lock-exporter.checkCluster" -}}
{{- $url := .url | default "" | trim -}}
{{- $tls := .tls | default dict -}}
{{- $scheme := "(?i)^(jdbc:(aws-wrapper:)?)?(postgres|postgresql|postgis|pgsql|mysql2?|trilogy|mariadb)(\\+\\w+)?://" -}}
{{- /* The exporter ignores letter case, - and _ in a parameter's name. */ -}}
{{- $plain := regexReplaceAll "^[\\w:+-]+://|[-_]" $url "" | lower -}}
{{- $userParameter := "(^|[?&\\s])user(name)?\\s*=\\s*[^&\\s]*" -}}
{{- $iam := eq (.auth | default "") "aws-iam" -}}
{{- $mistake := "" -}}
{{- if or (hasKey . "password") (regexMatch ":.*@|password\\s*=" (regexReplaceAll $userParameter $plain "")) -}}
  {{- $mistake = "has a password, which would be readable in a ConfigMap. Put it in a Secret and set password-file: /secrets/NAME/KEY" -}}
{{- else if eq (hasKey . "url") (hasKey . "url-file") -}}
  {{- $mistake = "needs either url or url-file" -}}
{{- else if and $url (not (regexMatch (print $scheme "|^\\w+\\s*=|(^|@)(tcp[46]?)?\\(") $url)) -}}
  {{- $mistake = "needs a url that starts with postgresql://, mysql:// or mariadb://" -}}
{{- else if and .user (get . "user-file") -}}
  {{- $mistake = "has both user and user-file. Keep one of them" -}}
{{- else if and $url (not (or .user (get . "user-file") (regexMatch (print "@|" $userParameter) $plain))) -}}
  {{- $mistake = "needs user or user-file, or a user in its url" -}}
{{- else if and $iam (get . "password-file") -}}
  {{- $mistake = "logs in with a token, since auth is aws-iam. Remove password-file" -}}
{{- else if and $iam (or (eq ($tls.mode | default "") "disable") (regexMatch "sslmode=(disable|allow|prefer)" $plain)) -}}
  {{- $mistake = "needs TLS, since auth is aws-iam" -}}
{{- else if and (get . "aws-region") (not $iam) -}}
  {{- $mistake = "has aws-region, which is used only with auth: aws-iam" -}}
{{- else if and $url (ne (or (hasKey $tls "cert-file") (contains "sslcert" $plain)) (or (hasKey $tls "key-file") (contains "sslkey" $plain))) -}}
  {{- $mistake = "needs both tls.cert-file and tls.key-file, or neither" -}}
{{- end -}}
{{- with $mistake }}{{ fail (printf "config.clusters: %q %s." $.name .) }}{{ end -}}
{{- end -}}

{{/* Takes "config", "rules", and the name of their "cluster" unless they are the global ones. */}}
{{- define "advisory-lock-exporter.checkRules" -}}
{{- $list := empty .cluster | ternary "config.locks" (printf "the locks of cluster %q" .cluster) -}}
{{- $global := dict -}}
{{- range .config.locks }}{{ $_ := set $global .name true }}{{ end -}}
{{- $noCatalogue := eq (get .config "known-locks" | toString) "false" -}}
{{- $seen := dict -}}
{{- range $rule := .rules -}}
  {{- $limits := pick . "max-hold" "max-wait" -}}
  {{- $mistake := "" -}}
  {{- if eq .name "unnamed" -}}
    {{- $mistake = "has the name of holds that match no rule. Choose another" -}}
  {{- else if hasKey $seen .name -}}
    {{- $mistake = "is repeated. Give each rule its own name" -}}
  {{- else if and $limits (ne (.kind | default "job") "job") -}}
    {{- $mistake = "has a limit, which only kind: job can have" -}}
  {{- else if and (hasKey . "min-holders") (not $.cluster) -}}
    {{- $mistake = "has min-holders, so it belongs in the locks of one cluster" -}}
  {{- else if and $noCatalogue (not (pick . "key" "database" "user" "application")) (not (and $.cluster (hasKey $global .name))) -}}
    {{- $mistake = "needs a key, database, user or application" -}}
  {{- end -}}
  {{- with $mistake }}{{ fail (printf "%s: the rule %q %s." $list $rule.name .) }}{{ end -}}
  {{- range $setting, $value := $limits -}}
    {{- include "advisory-lock-exporter.checkDuration" (list (printf "%s: %s of the rule %q" $list $setting $rule.name) $value "1ms" "3650d") -}}
  {{- end -}}
  {{- $_ := set $seen .name true -}}
{{- end -}}
{{- end -}}

{{/* Takes a list: the setting's name, its value, the least and the most. */}}
{{- define "advisory-lock-exporter.checkDuration" -}}
{{- $unitMillis := dict "ms|milli|millisecond" 1 "s|sec|second" 1000 "m|min|minute" 60000 "h|hr|hour" 3600000 "d|day" 86400000 "w|week" 604800000 -}}
{{- $millis := list -}}
{{- range rest . -}}
  {{- $sum := 0.0 -}}
  {{- range $part := regexFindAll "[0-9.]+ *[a-z]+" (lower .) -1 -}}
    {{- $unit := regexFind "[a-z]+" $part -}}
    {{- $factor := 0 -}}
    {{- range $names, $value := $unitMillis -}}
      {{- range splitList "|" $names -}}
        {{- /* A word may be plural, but ms is not several m. */ -}}
        {{- if or (eq $unit .) (and (gt (len .) 1) (ne . "ms") (eq $unit (print . "s"))) }}{{ $factor = $value }}{{ end -}}
      {{- end -}}
    {{- end -}}
    {{- if not $factor }}{{ fail (printf "%s: the unit must be ms, s, m, h, d or w." (first $)) }}{{ end -}}
    {{- $sum = addf $sum (mulf (regexFind "[0-9.]+" $part) $factor) -}}
  {{- end -}}
  {{- $millis = append $millis $sum -}}
{{- end -}}
{{- if or (lt (first $millis) (index $millis 1)) (gt (first $millis) (last $millis)) -}}
  {{- fail (printf "%s: write a duration from %s to %s." (first .) (index . 2) (last .)) -}}
{{- end -}}
{{- end -}}
