{{- $name := include "kubeleague.name" . }}
{{- $kind := empty .Values.watchNamespace | ternary "ClusterRole" "Role" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "kubeleague.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with .Values.watchNamespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "kubeleague.labels" . | nindent 4 }}
rules:
  - {apiGroups: [kubeleague.dev], resources: [leagues, tournaments, sweeps], verbs: [get, list, watch]}
  # A Sweep's children.
  - {apiGroups: [kubeleague.dev], resources: [leagues, tournaments], verbs: [create]}
  # Those too, and ttlSecondsAfterFinished.
  - {apiGroups: [kubeleague.dev], resources: [leagues, tournaments, sweeps], verbs: [delete]}
  - apiGroups: [kubeleague.dev]
    resources: [leagues/status, tournaments/status, sweeps/status]
    verbs: [patch]
  # Asked of whoever sets blockOwnerDeletion on a child. The operator adds no finalizer.
  - apiGroups: [kubeleague.dev]
    resources: [leagues/finalizers, tournaments/finalizers, sweeps/finalizers]
    verbs: [update]
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, create, delete]}
  - {apiGroups: [""], resources: [services], verbs: [get, create, patch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, create]}
  # `delete` is asked of whoever changes an object's owner, as an edit of store.retain does.
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, create, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  {{- if .Values.networkPolicies.enabled }}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with .Values.watchNamespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "kubeleague.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
