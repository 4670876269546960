{{- if .Values.podMonitor.enabled }}
{{- $coordinators := dict "kubeleague.dev/role" "coordinator" }}
{{- $servers := dict "kubeleague.dev/role" "server" }}
{{- $operator := include "kubeleague.selectorLabels" . | fromYaml }}
{{- range $name, $labels := dict "coordinators" $coordinators "servers" $servers "operator" $operator }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kubeleague.labelsWith" (list $ $.Values.podMonitor.labels) | nindent 4 }}
spec:
  {{- if ne $name "operator" }}
  {{- with $.Values.watchNamespace }}
  namespaceSelector: {matchNames: [{{ quote . }}]}
  {{- else }}
  namespaceSelector: {any: true}
  {{- end }}
  {{- end }}
  selector:
    matchLabels: {{- toYaml $labels | nindent 6 }}
  podMetricsEndpoints:
    - {port: metrics, interval: {{ $.Values.podMonitor.interval }}}
{{- end }}
{{- end }}
{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name }}-alerts
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "kubeleague.labelsWith" (list . .Values.alerts.labels) | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
