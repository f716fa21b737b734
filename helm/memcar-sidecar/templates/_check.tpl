{{/* Refuses what would lose memory, split it or fail to start. Renders nothing. */}}
{{- define "memcar.check" -}}
{{- if not (and .root (has .kind (list "Deployment" "StatefulSet")) (hasKey . "replicas")) }}
{{- fail "memcar's templates take a dict of root, kind (Deployment or StatefulSet), replicas and strategy." }}
{{- end }}
{{- if not .root.Subcharts.memcar }}
{{- fail "Give the dependency memcar-sidecar the alias memcar in Chart.yaml." }}
{{- end }}
{{- $values := .root.Values.memcar }}
{{- if not $values.image.repository }}
{{- fail "Set memcar.image.repository to where you pushed memcar's image." }}
{{- end }}
{{- if and $values.policy.toml $values.policy.configMap }}
{{- fail "Set memcar.policy.toml or memcar.policy.configMap, not both." }}
{{- end }}
{{- include "memcar.checkStore" . }}
{{- include "memcar.checkUpgrade" . }}
{{- include "memcar.checkApi" $values }}
{{- end }}

{{- define "memcar.checkStore" -}}
{{- $store := .root.Values.memcar.store }}
{{- $allow := .root.Values.memcar.allow }}
{{- $isMany := gt (int .replicas) 1 }}
{{- if ne (eq $store.mode "postgres") (not (empty $store.postgresUrl.secret)) }}
{{- fail "memcar.store.mode=postgres and memcar.store.postgresUrl.secret go together: set both or neither." }}
{{- end }}
{{- if and $store.existingClaim (ne $store.mode "volume") }}
{{- fail "memcar.store.existingClaim is only used with memcar.store.mode=volume." }}
{{- end }}
{{- if and (eq $store.mode "ephemeral") (not $allow.memoryLoss) }}
{{- fail "With memcar.store.mode=ephemeral, every rollout erases all memory. If you want that, set memcar.allow.memoryLoss=true." }}
{{- end }}
{{- if and (eq $store.mode "volume") (include "memcar.claimName" .) }}
{{- if $isMany }}
{{- fail "Several replicas cannot share one claim, because one process locks the store. Use memcar.store.mode=postgres." }}
{{- end }}
{{- if and (eq .kind "Deployment") (ne (toString .strategy) "Recreate") }}
{{- fail "A rolling update would never end, because the old pod locks the store. Use the strategy Recreate, or memcar.store.mode=postgres." }}
{{- end }}
{{- end }}
{{- if and $isMany (ne $store.mode "postgres") (not $allow.splitUsers) }}
{{- fail "Each replica would have its own memory, and forget a user whom another has served. Use memcar.store.mode=postgres. If each user always reaches the same pod, set memcar.allow.splitUsers=true." }}
{{- end }}
{{- end }}

{{/* lookup finds nothing without a cluster, as in `helm template`. */}}
{{- define "memcar.checkUpgrade" -}}
{{- $now := include "memcar.store" . }}
{{- $live := lookup "v1" "ConfigMap" .root.Release.Namespace (include "memcar.name" .) }}
{{- $before := dig "metadata" "annotations" "memcar/store" $now $live }}
{{- if not (or (has $before (list $now "ephemeral")) .root.Values.memcar.allow.storeChange) }}
{{- fail (printf "Memory is in %s, and would not move to %s. Run `memcar export`, upgrade with memcar.allow.storeChange=true, and run `memcar restore`." $before $now) }}
{{- end }}
{{- end }}

{{- define "memcar.checkApi" -}}
{{- if and .api.expose (not (or .api.tokens.secret .api.tls.verifyClients)) }}
{{- fail "memcar.api.expose would let any pod read and delete all memory. Set memcar.api.tokens.secret or memcar.api.tls.verifyClients." }}
{{- end }}
{{- if and .api.tls.verifyClients (not .api.tls.secret) }}
{{- fail "memcar.api.tls.verifyClients needs memcar.api.tls.secret." }}
{{- end }}
{{- if and .api.tls.secret (not .api.socket) }}
{{- fail "With memcar.api.tls, loopback takes only TLS too. Set memcar.api.socket=true for the agent." }}
{{- end }}
{{- if eq (int .api.port) (int .adminPort) }}
{{- fail "memcar.api.port and memcar.adminPort must differ." }}
{{- end }}
{{- end }}
