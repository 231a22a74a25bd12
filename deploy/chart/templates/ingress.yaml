{{- with .Values.ingress }}
{{- if .host }}
{{- if not $.Values.trustedProxies }}
{{- fail "ingress.host needs trustedProxies, the networks of the ingress controller's pods, or all players would share one address's limits" }}
{{- end }}
{{- if $.Values.tls.playersSecretName }}
{{- fail "set ingress.host or tls.playersSecretName, not both: the ingress speaks plain HTTP to the pods" }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $.Release.Name }}
  labels: {{- include "skirmish.selector" (list $ "ingress") | nindent 4 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote .host }}]
      {{- with .secretName }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- range include "skirmish.nodePorts" $ | splitList " " }}
          - path: /v1/play/{{ . }}
            pathType: Exact
            backend: {service: {name: {{ $.Release.Name }}-node-{{ . }}, port: {name: websocket}}}
          {{- end }}
          - path: /
            pathType: Prefix
            backend: {service: {name: {{ $.Release.Name }}-lobby, port: {name: players}}}
{{- end }}
{{- end }}
