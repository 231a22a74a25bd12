{{- $lobby := list $ "lobby" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-config
  labels: {{- include "skirmish.selector" $lobby | nindent 4 }}
data:
  skirmish.yaml: | {{- toYaml .Values.config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-lobby
  labels: {{- include "skirmish.selector" $lobby | nindent 4 }}
spec:
  replicas: {{ .Values.lobbies.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "skirmish.selector" $lobby | nindent 6 }}
  template:
    metadata:
      labels: {{- include "skirmish.selector" $lobby | nindent 8 }}
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum | quote }}
    spec:
      {{- include "skirmish.pod" $lobby | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.lobbies.stopDelaySeconds 25 }}
      containers:
        - {{ include "skirmish.container" $lobby | indent 10 | trim }}
          args:
            - lobby
            - --config=/etc/skirmish/config/skirmish.yaml
            - --listen=:7400
            - --admin-listen=:7401
            - --stop-delay={{ int .Values.lobbies.stopDelaySeconds }}s
            {{- include "skirmish.args" . | nindent 12 }}
            {{- range .Values.lobbies.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: SKIRMISH_DB
              valueFrom: {secretKeyRef: {name: {{ quote .Values.secretName }}, key: db}}
            - name: SKIRMISH_ADMIN_TOKEN
              valueFrom: {secretKeyRef: {name: {{ quote .Values.secretName }}, key: admin-token}}
            {{- range .Values.lobbies.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: players, containerPort: 7400}
            - {name: admin, containerPort: 7401}
          resources: {{ toJson .Values.lobbies.resources }}
          volumeMounts:
            - {name: config, mountPath: /etc/skirmish/config, readOnly: true}
            {{- include "skirmish.mounts" . | nindent 12 }}
      volumes:
        - {name: config, configMap: {name: {{ .Release.Name }}-config}}
        {{- include "skirmish.volumes" . | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-lobby
  labels: {{- include "skirmish.selector" $lobby | nindent 4 }}
  annotations: {{ toJson .Values.lobbies.service.annotations }}
spec:
  type: {{ .Values.lobbies.service.type }}
  {{- if ne .Values.lobbies.service.type "ClusterIP" }}
  # Keeps players' own addresses, which logins are limited by.
  externalTrafficPolicy: Local
  {{- end }}
  selector: {{- include "skirmish.selector" $lobby | nindent 4 }}
  ports:
    - {name: players, port: {{ if .Values.tls.playersSecretName }}443{{ else }}80{{ end }}, targetPort: players}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-admin
  labels: {{- include "skirmish.selector" $lobby | nindent 4 }}
spec:
  selector: {{- include "skirmish.selector" $lobby | nindent 4 }}
  ports:
    - {name: admin, port: 7401, targetPort: admin}
