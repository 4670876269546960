{{- if .Values.crds.install }}
{{- /* Deleting a CRD deletes every League, so an uninstall keeps them. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata "annotations" $keep }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
