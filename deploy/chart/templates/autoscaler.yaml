{{- with .Values.nodes.autoscaling }}
{{- if .enabled -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $.Release.Name }}-node
  labels: {{- include "skirmish.selector" (list $ "node") | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: {{ $.Release.Name }}-node}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Pods
      pods:
        metric: {name: share_of_rooms_taken}
        target: {type: AverageValue, averageValue: {{ sub 100 .freePercent | mul 10 }}m}
  behavior:
    # Slowly, since a node that is draining cannot be called back.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
{{- end }}
{{- end }}
