{{- $image := .Values.image }}
{{- $tag := $image.tag | default .Chart.AppVersion }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "kubeleague.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "kubeleague.labels" . | nindent 4 }}
spec:
  # There is no leader election, so two operators must never overlap.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "kubeleague.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kubeleague.labels" . | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      serviceAccountName: {{ include "kubeleague.name" . }}
      enableServiceLinks: false
      {{- with $image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: {{ printf "%s/kubeleague-operator:%s" $image.registry $tag | quote }}
          imagePullPolicy: {{ $image.pullPolicy }}
          args:
            - {{ printf "--trainer-image=%s/kubeleague-trainer:%s" $image.registry $tag | quote }}
            - --image-pull-policy={{ $image.pullPolicy }}
            {{- range $image.pullSecrets }}
            - {{ printf "--image-pull-secret=%s" . | quote }}
            {{- end }}
            {{- if not .Values.networkPolicies.enabled }}
            - --no-network-policies
            {{- end }}
            {{- if eq (toString .Values.setUserIds) "false" }}
            - --no-user-ids
            {{- end }}
            {{- with .Values.statusSeconds }}
            - --status-seconds={{ . }}
            {{- end }}
            - --pod-ip=$(POD_IP)
            {{- with .Values.watchNamespace }}
            - --namespace={{ . }}
            {{- end }}
          env:
            - name: POD_ID  # Or kopf looks its own host name up, which can take long.
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          ports:
            - {name: health, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
            failureThreshold: 1800  # It starts only once the CRDs are there.
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 4
            terminationGracePeriodSeconds: 2  # It has nothing to save.
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
