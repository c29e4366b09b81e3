- case: a percentage rounds up
  objects: [{Deployment: {spec: {replicas: 3}}}, {PodDisruptionBudget: {minAvailable: 70%}}]
  fires: [{at: /spec/minAvailable, severity: warning}]
- case: so does maxUnavailable, which lets one go
  objects: [{Deployment: {spec: {replicas: 3}}}, {PodDisruptionBudget: {maxUnavailable: 1%}}]
- case: the scaler's minimum counts, not the manifest's replicas
  objects:
    - Deployment: {spec: {replicas: 5}}
    - HorizontalPodAutoscaler: {minReplicas: 2, maxReplicas: 9}
    - PodDisruptionBudget: {minAvailable: 2}
  fires: [{says: its minimum of 2 pods}]
- case: two workloads under one budget add up
  objects:
    - Deployment: {name: a, labels: {tier: web}}
    - Deployment: {name: b, labels: {tier: web}}
    - PodDisruptionBudget: {minAvailable: 1, selector: {matchExpressions: [{key: tier, operator: Exists}]}}
- case: two budgets on one pod
  objects:
    - Deployment: {spec: {replicas: 3}}
    - PodDisruptionBudget: {name: a, maxUnavailable: 1}
    - PodDisruptionBudget: {name: b, maxUnavailable: 1, selector: {}}
  fires: [{name: b, says: under two budgets}]
- case: over a Job it is deliberate
  objects: [{Job: {}}, {PodDisruptionBudget: {maxUnavailable: 0}}]
- case: a Job that shares its label is soon gone
  objects: [{Deployment: {}}, {Job: {name: hook, labels: {app: app}}}, {PodDisruptionBudget: {minAvailable: 1}}]
  fires: [{says: Deployment app at 1 pod}]
- case: a Rollout counts the pods of the Deployment that it refers to
  objects:
    - Deployment: {spec: {replicas: 0}}
    - {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: app}, spec: {replicas: 2, workloadRef: {kind: Deployment, name: app}}}
    - PodDisruptionBudget: {minAvailable: 2}
  fires: [{says: at 2 pods}]
- case: the budget that an operator makes for a lone instance
  objects:
    - {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: lone}, spec: {instances: 1}}
    - {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: free}, spec: {instances: 1, enablePDB: false}}
    - {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: pair}, spec: {instances: 2}}
  fires: [{name: lone, at: /spec/instances}]
