# Each scaler is within the 100 licences. They share no state, so together they start 800 pods.
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: linux, namespace: agents}
spec:
  maxReplicaCount: 100
  rollout: {strategy: gradual}
  jobTargetRef: {template: {spec: {containers: [{name: agent, image: example.com/agent}]}}}
  triggers: [{type: azure-pipelines, metadata: {poolName: linux}}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: windows, namespace: agents}
spec:
  maxReplicaCount: 100
  rollout: {strategy: gradual}
  jobTargetRef: {template: {spec: {containers: [{name: agent, image: example.com/agent}]}}}
  triggers: [{type: azure-pipelines, metadata: {poolName: windows}}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: arm, namespace: agents}
spec:
  maxReplicaCount: 100
  rollout: {strategy: gradual}
  jobTargetRef: {template: {spec: {containers: [{name: agent, image: example.com/agent}]}}}
  triggers: [{type: azure-pipelines, metadata: {poolName: arm}}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: android, namespace: agents}
spec:
  maxReplicaCount: 100
  rollout: {strategy: gradual}
  jobTargetRef: {template: {spec: {containers: [{name: agent, image: example.com/agent}]}}}
  triggers: [{type: azure-pipelines, metadata: {poolName: android}}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: docs, namespace: agents}
spec:
  maxReplicaCount: 100
  rollout: {strategy: gradual}
  jobTargetRef: {template: {spec: {containers: [{name: agent, image: example.com/agent}]}}}
  triggers: [{type: azure-pipelines, metadata: {poolName: docs}}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: release, namespace: agents}
spec:
  maxReplicaCount: 100
  rollout: {strategy: gradual}
  jobTargetRef: {template: {spec: {containers: [{name: agent, image: example.com/agent}]}}}
  triggers: [{type: azure-pipelines, metadata: {poolName: release}}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: nightly, namespace: agents}
spec:
  maxReplicaCount: 100
  rollout: {strategy: gradual}
  jobTargetRef: {template: {spec: {containers: [{name: agent, image: example.com/agent}]}}}
  triggers: [{type: azure-pipelines, metadata: {poolName: nightly}}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: security, namespace: agents}
spec:
  maxReplicaCount: 100
  rollout: {strategy: gradual}
  jobTargetRef: {template: {spec: {containers: [{name: agent, image: example.com/agent}]}}}
  triggers: [{type: azure-pipelines, metadata: {poolName: security}}]
