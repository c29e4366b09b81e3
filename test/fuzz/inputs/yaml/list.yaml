%YAML 1.1
---
apiVersion: v1 # podberth: ignore class-leak
kind: List
items:
- &app
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a, annotations: {karpenter.sh/do-not-evict: "true"}}
  spec:
    replicas: 0x3
    template:
      metadata: {labels: {app: a, workload.sas.com/class: cas}}
      spec:
        resources: {limits: {cpu: 1e1}}
        tolerations: [{key: workload.sas.com/class, value: cs}]
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {}}]
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: ["1"]}], matchFields: []}]
        containers:
        - name: !!str é
          resources: {requests: {hugepages-2Mi: 2Mi, memory: 1.5Gi}}
          args:
          - |+
            text

- {<<: *app, kind: DaemonSet}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 50%, selector: {matchLabels: {app: a}}}}
- {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 2}}]}}
- {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 1}}}
- {apiVersion: k8s.practo.dev/v1, kind: WorkerPodAutoScaler, spec: {deploymentName: a, secondsToProcessOneJob: 99}}
- {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, spec: {targetRef: {kind: DaemonSet, name: a}}}
- {apiVersion: v1, kind: Node, spec: {taints: [{key: a}]}}
---
{"apiVersion": "sparkoperator.k8s.io/v1", "kind": "SparkApplication", "spec": {"driver": {"memory": "1g"}}} {"a": -1e2}
