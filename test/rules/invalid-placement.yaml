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
- case: a nodeSelector that conflicts with its RuntimeClass
  objects:
    - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata, scheduling: {nodeSelector: {runtime: kata}}}
    - Deployment: {pod: {runtimeClassName: kata, nodeSelector: {runtime: runc}}}
  fires: [{at: /spec/template/spec/nodeSelector/runtime, severity: error}]
- case: a conflict with a Namespace is certain only where its plugin is sure to be on
  objects:
    - {apiVersion: v1, kind: Namespace, metadata: {name: a, annotations: {openshift.io/node-selector: region=apps}}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: b, annotations: {scheduler.alpha.kubernetes.io/node-selector: region=apps}}}
    - Deployment: {namespace: a, pod: {nodeSelector: {region: infra}}}
    - Deployment: {namespace: b, pod: {nodeSelector: {region: infra}}}
  fires: [{severity: error}, {severity: warning}]
- case: Gt before the release that has it
  policy: {kubernetesVersion: "1.34"}
  objects: [{Deployment: {pod: {tolerations: [{key: sla, operator: Gt, value: "9"}]}}}]
  fires: [{severity: error}]
- case: what Autopilot rejects
  policy: {extends: [gke-autopilot]}
  objects:
    - Deployment: {name: apart, apart: kubernetes.io/hostname, resources: {limits: {cpu: 250m, memory: 512Mi}}}
    - Deployment: {name: huge, resources: {limits: {cpu: 40, memory: 160Gi}}}
    - Deployment: {name: scratch, resources: {limits: {cpu: 1, memory: 2Gi, ephemeral-storage: 50Gi}}}
    - Deployment: {name: gpu, resources: {limits: {nvidia.com/gpu: 1}}, pod: {nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}}}
  fires: [{says: anti-affinity needs 500m}, {says: may have 30}, {says: may have 10Gi}]
- case: an empty limit is only a warning, since kubectl apply leaves it out
  objects: [{Deployment: {resources: {requests: {cpu: 1}, limits: {cpu: null}}}}]
  fires: [{severity: warning, at: /spec/template/spec/containers/0/resources/limits/cpu}]
- case: a budget with both bounds
  objects: [{Deployment: {spec: {replicas: 3}}}, {PodDisruptionBudget: {minAvailable: 1, maxUnavailable: 1}}]
  fires: [{at: /spec/maxUnavailable}]
