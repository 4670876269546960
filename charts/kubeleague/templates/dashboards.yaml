{{- if .Values.dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboards
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "kubeleague.labelsWith" (list . .Values.dashboards.labels) | nindent 4 }}
  annotations: {{- toYaml .Values.dashboards.annotations | nindent 4 }}
data: {{- (.Files.Glob "files/dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
