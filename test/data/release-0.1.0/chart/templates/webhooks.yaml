{{- $name := include "podberth.name" . }}
{{- $annotations := dict }}
{{- if .Values.aks }}
{{- $_ := set $annotations "admissions.enforcer/disabled" "true" }}
{{- end }}
{{- if eq .Values.certificates.source "cert-manager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/%s" .Release.Namespace $name) }}
{{- end }}
{{- range $path, $kind := dict "mutate" "Mutating" "validate" "Validating" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  {{- include "podberth.metadata" (dict "root" $ "clusterWide" true) | nindent 2 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
webhooks:
  - name: {{ $path }}.podberth.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ $.Values.failurePolicy }}
    timeoutSeconds: {{ $.Values.timeoutSeconds }}
    {{- /* Unless it is brought, caBundle is left out, so that applying this again does not undo it. */}}
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}, path: /{{ $path }}, port: 443}
      {{- if eq $.Values.certificates.source "secret" }}
      caBundle: {{ required "certificates.caBundle is needed with certificates.source=secret" $.Values.certificates.caBundle | b64enc }}
      {{- end }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ include "podberth.excludedNamespaces" $ }}
    {{- if eq $path "mutate" }}
    reinvocationPolicy: IfNeeded
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods], scope: Namespaced}
    {{- else }}
    rules:
      {{- range $group, $resources := $.Values.validatedResources }}
      - apiGroups: [{{ ternary "" $group (eq $group "core") | quote }}]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: {{ toJson $resources }}
        scope: Namespaced
      {{- end }}
    {{- end }}
{{- end }}
