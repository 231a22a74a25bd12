{{/* What lobbies and nodes share. Each template takes (list $ "lobby") or (list $ "node"). */}}

{{- define "skirmish.selector" -}}
app.kubernetes.io/name: skirmish
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "skirmish.pod" -}}
{{- $values := (first .).Values -}}
{{- $extra := (ternary $values.lobbies $values.nodes (eq (last .) "lobby")).podSpec -}}
{{- range list "containers" "volumes" "terminationGracePeriodSeconds" -}}
{{- if hasKey $extra . }}{{ fail (print "podSpec cannot set " . ", which the chart does: see files, extraEnv, stopDelaySeconds and drainSeconds") }}{{ end -}}
{{- end -}}
{{ mergeOverwrite (include "skirmish.podDefaults" . | fromYaml) $extra | toYaml }}
{{- end }}

{{- define "skirmish.podDefaults" -}}
{{- $ := first . -}}
automountServiceAccountToken: false
# Service links would be variables that begin like the server's own.
enableServiceLinks: false
{{- with $.Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "skirmish.selector" . | nindent 8 }}
{{- end }}

{{- define "skirmish.container" -}}
{{- $ := first . -}}
{{- $scheme := include "skirmish.adminScheme" $ | upper -}}
name: {{ last . }}
image: {{ $.Values.image | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
startupProbe:
  httpGet: {path: /healthz, port: admin, scheme: {{ $scheme }}}
  periodSeconds: 2
  failureThreshold: 150
livenessProbe:
  httpGet: {path: /healthz, port: admin, scheme: {{ $scheme }}}
  timeoutSeconds: 5
readinessProbe:
  httpGet: {path: /readyz, port: admin, scheme: {{ $scheme }}}
  periodSeconds: 2
  timeoutSeconds: 2
  {{- if eq (last .) "lobby" }}
  # Outlasts the delay, since kube-proxy passes a load balancer's last requests to a terminating pod only while it is ready.
  failureThreshold: {{ div $.Values.lobbies.stopDelaySeconds 2 | add1 | max 3 }}
  {{- end }}
{{- end }}

{{/* These take $ alone. */}}

{{- define "skirmish.adminScheme" -}}
{{ if .Values.tls.adminSecretName }}https{{ else }}http{{ end }}
{{- end }}

{{- define "skirmish.adminHost" -}}
{{ .Release.Name }}-admin.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "skirmish.args" -}}
- --log-format=json
- --node-secret-file=/etc/skirmish/secret/node-secret
{{- range .Values.trustedProxies }}
- {{ print "--trusted-proxy=" . | quote }}
{{- end }}
{{- range .Values.allowOrigins }}
- {{ print "--allow-origin=" . | quote }}
{{- end }}
{{- if .Values.tls.playersSecretName }}
- --tls-cert=/etc/skirmish/players-tls/tls.crt
- --tls-key=/etc/skirmish/players-tls/tls.key
{{- end }}
{{- if .Values.tls.adminSecretName }}
- --admin-tls-cert=/etc/skirmish/admin-tls/tls.crt
- --admin-tls-key=/etc/skirmish/admin-tls/tls.key
- --tls-ca=/etc/skirmish/admin-tls/ca.crt
{{- else }}
- --admin-plain
{{- end }}
{{- end }}

{{/* Whole folders, since a file mounted by subPath is never updated. */}}
{{- define "skirmish.mounts" -}}
- {name: secret, mountPath: /etc/skirmish/secret, readOnly: true}
{{- if .Values.tls.playersSecretName }}
- {name: players-tls, mountPath: /etc/skirmish/players-tls, readOnly: true}
{{- end }}
{{- if .Values.tls.adminSecretName }}
- {name: admin-tls, mountPath: /etc/skirmish/admin-tls, readOnly: true}
{{- end }}
{{- range .Values.files }}
- {name: {{ quote .name }}, mountPath: /etc/skirmish/files/{{ .name }}, readOnly: true}
{{- end }}
{{- end }}

{{- define "skirmish.volumes" -}}
- name: secret
  secret:
    secretName: {{ .Values.secretName | quote }}
    items: [{key: node-secret, path: node-secret}]
{{- with .Values.tls.playersSecretName }}
- {name: players-tls, secret: {secretName: {{ quote . }}}}
{{- end }}
{{- with .Values.tls.adminSecretName }}
- {name: admin-tls, secret: {secretName: {{ quote . }}}}
{{- end }}
{{- range .Values.files }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{/* The port of every node that there may be, with spaces between. */}}
{{- define "skirmish.nodePorts" -}}
{{- with .Values.nodes -}}
{{- $count := ternary .autoscaling.maxReplicas .replicas .autoscaling.enabled -}}
{{ untilStep (int .firstPort) (int (add .firstPort (max $count .ports))) 1 | join " " }}
{{- end }}
{{- end }}
