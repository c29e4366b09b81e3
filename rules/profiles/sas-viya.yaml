# SAS Viya's workload classes, as its stock manifests and node pools use them.
version: 1
classLabel: workload.sas.com/class
# The documented way to switch off the Workload Orchestrator's DaemonSet is `class In [none]`.
offValue: none
systemNodes: {kubernetes.azure.com/mode: [system]}
# Rendering a site takes minutes, and its output is usually kept.
prerendered: site.yaml
classes:
  stateless: {mayShare: [stateful]}
  stateful: {mayShare: [stateless]}
  # Sessions die with their pod, and the 14 to 17 GB image is pre-pulled only on a node that is up.
  compute: {evictable: false, standingNode: true}
  connect: {mayShare: [compute]}
  cas: {qos: Guaranteed, evictable: false, includes: [cascontroller, casworker]}
  cascontroller: {qos: Guaranteed, evictable: false, mayShare: [cas]}
  casworker: {qos: Guaranteed, evictable: false, mayShare: [cas]}
  singlestore: {}
podTemplates:
  # The launcher adds this label to the pods that it starts, and the session budgets select it.
  - {kind: PodTemplate, paths: [template], lifetime: template, podLabels: {sas.com/deployment: sas-viya}}
atRunTime:
  # With auto-resources, the operator sizes each CAS pod to its node.
  - {match: {kind: CASDeployment}, autoSizedTakesNode: true}
  # The pre-pull service starts this template on each compute node.
  - match: {kind: PodTemplate, name: sas-prepull}
    nodeSelector: {workload.sas.com/class: compute}
    tolerates: ["workload.sas.com/class=compute:NoSchedule"]
    onEveryNode: true
waivers:
  - rule: qos-not-guaranteed
    match: {kind: PodTemplate, labels: {launcher.sas.com/job-type: cas-batch-server}}
    reason: a stock template for short batch jobs, which hold no one's session
