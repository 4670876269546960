{{- $image := .Values.image }}
{{- $trainer := printf "%s/kubeleague-trainer:%s" $image.registry ($image.tag | default .Chart.AppVersion) }}
{{- range .Values.servers }}
{{- $namespace := .namespace | default $.Values.watchNamespace | default $.Release.Namespace }}
{{- $league := hasPrefix "league/" .store | ternary (trimPrefix "league/" .store) "" }}
{{- $labels := dict "app.kubernetes.io/name" "kubeleague-server" "app.kubernetes.io/instance" .name }}
{{- $tokenSecret := .tokenSecretName | default (printf "%s-server-token" .name) }}
{{- $token := "" }}
{{- if not .tokenSecretName }}
{{- /* An upgrade keeps the token that callers have. */}}
{{- $token = lookup "v1" "Secret" $namespace $tokenSecret | dig "data" "token" "" | default (randAlphaNum 40 | b64enc) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ quote $tokenSecret }}
  namespace: {{ quote $namespace }}
  labels: {{- include "kubeleague.labelsWith" (list $ $labels) | nindent 4 }}
data:
  token: {{ quote $token }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote .name }}
  namespace: {{ quote $namespace }}
  labels: {{- include "kubeleague.labelsWith" (list $ $labels) | nindent 4 }}
spec:
  replicas: {{ hasKey . "replicas" | ternary .replicas 1 }}
  selector:
    matchLabels: {{- toYaml $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml $labels | nindent 8 }}
        kubeleague.dev/role: server
        {{- with $league }}
        reads.kubeleague.dev/{{ . }}: "true"
        {{- end }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
        {{- with $token }}
        {{- /* A pod reads its token only as it starts, so a new token needs new pods. */}}
        checksum/token: {{ sha256sum . | quote }}
        {{- end }}
    spec:
      {{- with .serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets:
        {{- range $image.pullSecrets }}
        - name: {{ quote . }}
        {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: {{ .image | default $trainer | quote }}
          imagePullPolicy: {{ $image.pullPolicy }}
          # An empty host stands for every address, of IPv4 and of IPv6.
          command: [kubeleague, serve, --host=, --port=8000]
          args:
            {{- if .follow }}
            - --follow
            {{- end }}
            {{- if .allowCode }}
            - --allow-code
            {{- end }}
            - "--"
            {{- range compact (list .store .player) }}
            - {{ replace "$" "$$" . | quote }}
            {{- end }}
          env:
            - {name: OMP_NUM_THREADS, value: "1"}
            - {name: HOME, value: /tmp}
            {{- with $league }}
            {{- $suffix := replace "-" "_" . | upper }}
            - {name: KUBELEAGUE_READ_URL_{{ $suffix }}, value: "http://{{ . }}.{{ $namespace }}.svc:8080"}
            - name: KUBELEAGUE_READ_TOKEN_{{ $suffix }}
              valueFrom: {secretKeyRef: {name: {{ . }}-token, key: readToken}}
            {{- end }}
            - name: KUBELEAGUE_SERVE_TOKEN
              valueFrom: {secretKeyRef: {name: {{ quote $tokenSecret }}, key: token}}
          {{- with .secretName }}
          envFrom: [{secretRef: {name: {{ quote . }}}}]
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: 8000}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: 8000}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: 8000}
            timeoutSeconds: 5
            failureThreshold: 6
          {{- $usual := dict "requests" (dict "cpu" "100m" "memory" "512Mi") }}
          resources: {{- .resources | default $usual | toYaml | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
---
apiVersion: v1
kind: Service
metadata:
  name: {{ quote .name }}
  namespace: {{ quote $namespace }}
  labels: {{- include "kubeleague.labelsWith" (list $ $labels) | nindent 4 }}
spec:
  selector: {{- toYaml $labels | nindent 4 }}
  ports: [{name: http, port: 8000}]
{{- end }}
