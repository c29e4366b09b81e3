- case: a label that YAML reads as a number
  objects: [{Deployment: {labels: {version: 1.5}}}]
  fires: [{at: /spec/template/metadata/labels/version, says: put the value in quotes, severity: error}]
- case: Exists with a value
  objects: [{Pod: {pod: {tolerations: [{key: a, operator: Exists, value: b}]}}}]
  fires: [{at: /spec/tolerations/0/operator}]
- case: a feature-gated operator is only a warning
  objects: [{Pod: {pod: {tolerations: [{key: a, operator: Gt, value: "5"}]}}}]
  fires: [{severity: warning}]
- case: gigabytes as a person writes them
  objects: [{Job: {resources: {limits: {memory: 2GB}}}}]
  fires: [{at: /spec/template/spec/containers/0/resources/limits/memory}]
- case: a request above its limit
  objects: [{Pod: {resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}}}]
  fires: [{says: above the limit}]
- case: an invalid pod is not also called unschedulable
  pools: [system]
  objects: [{Pod: {terms: [[{key: a, operator: In}]]}}]
  fires: [{says: has no values}]
- case: a request above the LimitRange's default limit
  objects:
    - Deployment: {resources: {requests: {cpu: 2}}}
    - LimitRange: {limits: [{type: Container, default: {cpu: 500m}}]}
  fires: [{says: default limit of 500m}]
- case: Argo fills its parameters in later
  objects:
    - apiVersion: argoproj.io/v1alpha1
      kind: WorkflowTemplate
      metadata: {name: train}
      spec:
        templates: [{name: a, container: {image: example.com/app}, nodeSelector: {pool: "{{inputs.parameters.pool}}"}}]
- case: a workflow inside a JSON string is read too
  objects:
    - apiVersion: kubeflow.org/v1beta1
      kind: ScheduledWorkflow
      metadata: {name: nightly}
      spec:
        workflow:
          spec: '{"spec": {"templates": [{"container": {"resources": {"limits": {"cpu": "lots"}}}}]}}'
  fires: [{at: /spec/workflow/spec, says: lots}]
- case: matchLabelKeys repeats a key of the selector
  objects:
    - Deployment:
        pod:
          topologySpreadConstraints:
            - {maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: app}}, matchLabelKeys: [app]}
  fires: [{at: /spec/template/spec/topologySpreadConstraints/0/matchLabelKeys/0}]
- case: but a stored Pod has it there by the API server's own hand
  objects:
    - Pod:
        pod:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {topologyKey: a, labelSelector: {matchExpressions: [{key: app, operator: In, values: [app]}]}, matchLabelKeys: [app]}
