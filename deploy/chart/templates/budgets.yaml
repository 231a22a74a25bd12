{{- range list "lobby" "node" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $.Release.Name }}-{{ . }}
  labels: {{- include "skirmish.selector" (list $ .) | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "skirmish.selector" (list $ .) | nindent 6 }}
{{- end }}
