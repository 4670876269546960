{{- define "kubeleague.name" -}}
{{ .Release.Name }}-operator
{{- end }}

{{- define "kubeleague.selectorLabels" -}}
app.kubernetes.io/name: kubeleague-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "kubeleague.labels" -}}
{{ include "kubeleague.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- /* Takes the root and further labels. */}}
{{- define "kubeleague.labelsWith" -}}
{{ merge (dict) (last .) (include "kubeleague.labels" (first .) | fromYaml) | toYaml }}
{{- end }}
