{{/* The sidecar's variables. */}}
{{- define "memcar.settings" -}}
{{- $values := .root.Values.memcar -}}
{{- $api := $values.api -}}
{{- $plain := dict
  "MEMCAR_DATA_DIR" "/var/lib/memcar"
  "MEMCAR_LISTEN" (printf "%s:%v" (ternary $values.bindAddress "127.0.0.1" $api.expose) $api.port)
  "MEMCAR_ADMIN_LISTEN" (printf "%s:%v" $values.bindAddress $values.adminPort)
  "MEMCAR_SOCKET" (and $api.socket (include "memcar.socket" .))
  "MEMCAR_POLICY" "/etc/memcar/policy/policy.toml"
  "MEMCAR_TOKENS" (and $api.tokens.secret (print "/etc/memcar/tokens/" $api.tokens.key))
  "MEMCAR_TLS_CERT" (and $api.tls.secret "/etc/memcar/tls/tls.crt")
  "MEMCAR_TLS_KEY" (and $api.tls.secret "/etc/memcar/tls/tls.key")
  "MEMCAR_TLS_CLIENT_CA" (and $api.tls.verifyClients "/etc/memcar/tls/ca.crt")
  "MEMCAR_DOCUMENTS" (and $values.documents.volume "/etc/memcar/documents")
  "MEMCAR_DOCUMENTS_COLLECTION" (and $values.documents.volume $values.documents.collection)
  "MEMCAR_DOCUMENTS_TENANT" (and $values.documents.volume $values.documents.tenant)
  "MEMCAR_EMBEDDER" $values.embedder.source
  "MEMCAR_EMBEDDER_MODEL" $values.embedder.model
  "MEMCAR_LLM_URL" $values.llm.url
  "MEMCAR_LLM_MODEL" $values.llm.model
-}}
{{- $secret := dict
  "MEMCAR_POSTGRES_URL" $values.store.postgresUrl
  "MEMCAR_EMBEDDER_API_KEY" $values.embedder.apiKey
  "MEMCAR_LLM_API_KEY" $values.llm.apiKey
-}}
{{- range $values.env }}
{{- if or (hasKey $plain .name) (hasKey $secret .name) }}
{{- fail (printf "memcar.env may not set %s, because that would go round the chart's checks. Use the value for it." .name) }}
{{- end }}
{{- end }}
{{- range $name, $value := $plain }}
{{- if $value }}
- {name: {{ $name }}, value: {{ quote $value }}}
{{- end }}
{{- end }}
{{- range $name, $from := $secret }}
{{- if $from.secret }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef: {name: {{ quote $from.secret }}, key: {{ quote $from.key }}}
{{- end }}
{{- end }}
{{- end }}
