{{- $node := list $ "node" -}}
{{- $nodes := .Values.nodes -}}
{{- $scheme := include "skirmish.adminScheme" . -}}
{{- if and .Values.tls.playersSecretName (not $nodes.host) }}
{{- fail "tls.playersSecretName needs nodes.host, a name that the certificate has" }}
{{- end -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-node
  labels: {{- include "skirmish.selector" $node | nindent 4 }}
spec:
  {{- if not $nodes.autoscaling.enabled }}
  replicas: {{ $nodes.replicas }}
  {{- end }}
  # A pod's ordinal is its node port, so it knows its address with no script and no call to the cluster.
  ordinals: {start: {{ $nodes.firstPort }}}
  serviceName: {{ .Release.Name }}-node
  podManagementPolicy: Parallel
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {partition: {{ int $nodes.holdBack }}}
  selector:
    matchLabels: {{- include "skirmish.selector" $node | nindent 6 }}
  template:
    metadata:
      labels: {{- include "skirmish.selector" $node | nindent 8 }}
    spec:
      {{- include "skirmish.pod" $node | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $nodes.drainSeconds 30 }}
      containers:
        - {{ include "skirmish.container" $node | indent 10 | trim }}
          args:
            - node
            - --id=$(POD_NAME)
            - --data=/data/node
            - --lobby={{ $scheme }}://{{ include "skirmish.adminHost" . }}:7401
            - --listen=:7410
            - --admin-listen=:7411
            {{- if .Values.tls.adminSecretName }}
            - --admin-url=https://$(POD_NAME).{{ .Release.Name }}-node.{{ .Release.Namespace }}.svc:7411
            {{- end }}
            - --advertise={{ $nodes.host | default "$(HOST_IP)" }}:$(NODE_PORT)
            {{- if $nodes.host }}
            # Traffic that comes through another machine has that machine's address.
            - --max-connections-per-address=0
            {{- end }}
            {{- with .Values.ingress.host }}
            - --websocket-url=wss://{{ . }}/v1/play/$(NODE_PORT)
            - --allow-origin=https://{{ . }}
            {{- end }}
            {{- with $nodes.region }}
            - --region={{ . }}
            {{- end }}
            - --max-rooms={{ int $nodes.maxRooms }}
            - --drain-timeout={{ int $nodes.drainSeconds }}s
            {{- include "skirmish.args" . | nindent 12 }}
            {{- range $nodes.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: HOST_IP
              valueFrom: {fieldRef: {fieldPath: status.hostIP}}
            - name: NODE_PORT
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}}
            {{- range $nodes.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: websocket, containerPort: 7410, protocol: TCP}
            - {name: udp, containerPort: 7410, protocol: UDP}
            - {name: admin, containerPort: 7411}
          resources: {{ toJson $nodes.resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            {{- include "skirmish.mounts" . | nindent 12 }}
      volumes: {{- include "skirmish.volumes" . | nindent 8 }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $nodes.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $nodes.storage.size }}}
---
# Every Service here keeps a pod that is draining or has no lobby, since its matches play on.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-node
  labels: {{- include "skirmish.selector" $node | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "skirmish.selector" $node | nindent 4 }}
  ports:
    - {name: admin, port: 7411, targetPort: admin}
{{- range include "skirmish.nodePorts" . | splitList " " }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-node-{{ . }}
  labels: {{- include "skirmish.selector" $node | nindent 4 }}
  annotations: {{ toJson $nodes.service.annotations }}
spec:
  type: NodePort
  externalTrafficPolicy: {{ if $nodes.host }}Cluster{{ else }}Local{{ end }}
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: {{ $.Release.Name }}-node-{{ . }}
  ports:
    - {name: websocket, protocol: TCP, port: 7410, targetPort: 7410, nodePort: {{ . }}}
    - {name: udp, protocol: UDP, port: 7410, targetPort: 7410, nodePort: {{ . }}}
{{- end }}
