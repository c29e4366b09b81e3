- case: a request below its limit
  policy: &policy {extends: [sas-viya], autoscaler: none}
  objects: [{Pod: {placed: cas, resources: {requests: {cpu: 1, memory: 1G}, limits: {cpu: 1000m, memory: 1Gi}}}}]
  fires:
    - at: /spec/containers/0/resources
      says: container app requests memory 1G with a limit of 1Gi
      severity: error
      fix: unsafe
- case: limits alone are Guaranteed
  policy: *policy
  objects: [{StatefulSet: {placed: cas, resources: &pinned {limits: {cpu: 1, memory: 1Gi}}}}]
- case: an init container with no limits has no fix
  policy: *policy
  objects: [{Job: {placed: cas, resources: *pinned, pod: {initContainers: [{name: setup, image: example.com/app}]}}}]
  fires: [{says: init container setup has no cpu limit, fix: null}]
- case: a request of zero is not defaulted
  policy: *policy
  objects: [{Pod: {placed: cas, resources: {<<: *pinned, requests: {cpu: 0}}}}]
  fires: [{fix: unsafe}]
- case: pod-level resources decide alone
  policy: *policy
  objects: [{Pod: {placed: cas, pod: {resources: *pinned}}}]
- case: a LimitRange supplies the limits
  policy: *policy
  objects:
    - Deployment: {placed: cas}
    - LimitRange: {limits: [{type: Container, default: {cpu: 1, memory: 1Gi}}]}
- case: raising the requests would leave no pool
  policy: *policy
  pools: [{name: cas, labels: {workload.sas.com/class: cas}, taints: ["workload.sas.com/class=cas:NoSchedule"], allocatable: {cpu: 4, memory: 8Gi}}]
  objects: [{Pod: {placed: cas, resources: {requests: {cpu: 1}, limits: {cpu: 8, memory: 1Gi}}}}]
  fires: [{fix: null}]
- case: CAS auto-resources leaves the first container to the operator, but not the second
  policy: *policy
  objects:
    - apiVersion: viya.sas.com/v1alpha1
      kind: CASDeployment
      metadata: {name: default, labels: {workload.sas.com/class: cas}}
      spec:
        workers: 2
        workerTemplate: {}
        workerTemplateAdditions: {spec: {tolerations: [{key: workload.sas.com/class, value: casworker}]}}
        controllerTemplate:
          spec:
            nodeSelector: {workload.sas.com/class: cas}
            tolerations: [{key: workload.sas.com/class, value: cas}]
            containers:
              - {name: server, image: example.com/app, resources: {requests: {}}}
              - {name: backup, image: example.com/app, resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi}}}
  fires: [{at: /spec/controllerTemplate/spec/containers/1/resources, says: container backup, fix: unsafe}]
- case: even empty pod-level resources decide alone, as the API server has it
  policy: *policy
  objects: [{Pod: {placed: cas, resources: *pinned, pod: {resources: {}}}}]
  fires: [{at: /spec/resources, says: will be BestEffort}]
- case: a patch sizes it at run time
  policy: {classes: {ml: {qos: Guaranteed, taints: [], affinity: none}}}
  objects:
    - apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata: {name: a, labels: {podberth.io/class: ml}}
      spec:
        podSpecPatch: '{"containers": [{"name": "main", "resources": {"limits": {"cpu": 1, "memory": "1Gi"}}}]}'
        templates: [{container: {image: a}}]
- case: a mesh adds a proxy, unless it is sized or switched off
  policy: &db {classes: {db: {qos: Guaranteed, taints: [], affinity: none, assign: [{name: .*}]}}}
  objects:
    - {apiVersion: v1, kind: Namespace, metadata: {name: mesh, labels: {istio-injection: enabled}}}
    - Deployment: {name: istio, namespace: mesh, resources: &equal {limits: {cpu: 1, memory: 1Gi}}}
    - Deployment: {name: out, namespace: mesh, resources: *equal, labels: {sidecar.istio.io/inject: "false"}}
    - Deployment: {name: linkerd, resources: *equal, annotations: {linkerd.io/inject: enabled}}
    - Deployment:
        name: sized
        resources: *equal
        annotations:
          linkerd.io/inject: enabled
          config.linkerd.io/proxy-cpu-request: "1"
          config.linkerd.io/proxy-cpu-limit: 1000m
          config.linkerd.io/proxy-memory-request: 64Mi
          config.linkerd.io/proxy-memory-limit: 64Mi
  fires: [{name: istio, severity: warning}, {name: linkerd, says: Linkerd}]
- case: from 1.37 the containers count where pod-level resources say too little
  policy: {<<: *db, kubernetesVersion: "1.37"}
  objects:
    - Deployment: {resources: *equal, pod: {resources: {}}}
    - Deployment: {name: asks, resources: *equal, pod: {resources: {requests: {cpu: 1, memory: 1Gi}}}}
- case: before 1.34 they are dropped
  policy: {<<: *db, kubernetesVersion: "1.33"}
  objects: [{Deployment: {pod: {resources: *equal}}}]
  fires: [{says: will be BestEffort}]
