{{- if .Values.podMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson .Values.podMonitor.labels }}
spec:
  # The alerts and the dashboard look for jobs whose names start with skirmish.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: skirmish
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  podMetricsEndpoints:
    - port: admin
      scheme: {{ include "skirmish.adminScheme" . }}
      {{- with .Values.tls.adminSecretName }}
      tlsConfig:
        serverName: {{ include "skirmish.adminHost" $ }}
        ca: {secret: {name: {{ quote . }}, key: ca.crt}}
      {{- end }}
{{- end }}
