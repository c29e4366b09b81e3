- case: only a class label
  objects: [{Deployment: {cls: stateless}}]
  fires: [{severity: error, fix: safe}]
  also: [class-affinity-missing, toleration-missing]
- case: one term of two lacks the exclusion
  objects:
    - Pod:
        placed: stateless
        terms:
          - [{key: kubernetes.azure.com/mode, operator: NotIn, values: [system]}]
          - [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
  fires: [{at: /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/1, fix: safe}]
- case: the NotIn names the wrong value
  objects: [{Pod: {placed: stateless, terms: [[{key: kubernetes.azure.com/mode, operator: NotIn, values: [System]}]]}}]
  fires: [{fix: safe}]
- case: other spellings with the same outcome
  objects:
    - Pod:
        placed: stateless
        terms:
          - [{key: kubernetes.azure.com/mode, operator: In, values: [user]}]
          - [{key: kubernetes.azure.com/mode, operator: DoesNotExist}]
          - [{key: workload.sas.com/class, operator: In, values: [stateless, stateful]}]
          - [{key: workload.sas.com/class, operator: Exists}]
          - [{key: agentpool, operator: In, values: [apps]}]
          - {}
- case: it asks for system nodes, so there is no fix
  objects: [{Pod: {placed: stateless, terms: [[{key: kubernetes.azure.com/mode, operator: In, values: [system]}]]}}]
  fires: [{fix: null}]
- case: a taint closes the known system pool
  pools: [{name: system, labels: {kubernetes.azure.com/mode: system}, taints: ["CriticalAddonsOnly=true:NoSchedule"]}, stateless]
  objects: [{Pod: {placed: stateless, terms: [[{key: kubernetes.io/os, operator: Exists}]]}}]
- case: the fix would leave no pool
  pools: [system, stateless]
  objects: [{Pod: {placed: connect, terms: [[{key: kubernetes.io/os, operator: Exists}]]}}]
  fires: [{fix: null}]
  also: [class-has-no-pool]
- case: nodeName is no excuse
  objects: [{Pod: {placed: stateless, terms: [[{key: kubernetes.io/os, operator: Exists}]], pod: {nodeName: n1}}}]
  fires: [{fix: safe}]
  also: [node-name-bypass]
- case: an AKS system pool is never spot
  policy: {extends: [aks], classes: {web: {taints: [], affinity: none}}}
  objects: [{Pod: {labels: {podberth.io/class: web}, pod: {nodeSelector: {kubernetes.azure.com/scalesetpriority: spot}}}}]
- case: it is too big for its own pool, which is why there is no fix
  policy: {extends: [aks], classes: {web: {taints: [], affinity: none}}}
  pools: [system, {name: web, labels: {podberth.io/class: web}, allocatable: {cpu: 2}}]
  objects: [{Pod: {labels: {podberth.io/class: web}, resources: {requests: {cpu: 3}}}}]
  fires: [{says: with that mended it would fit no pool}]
