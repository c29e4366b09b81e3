- case: the labels match in another namespace
  objects: [{Deployment: {namespace: a}}, {PodDisruptionBudget: {namespace: b, maxUnavailable: 1}}]
  fires: [{at: /spec/selector, severity: note}]
- case: a launcher adds labels to a template's pods
  objects: [{PodTemplate: {}}, {PodDisruptionBudget: {maxUnavailable: 0, selector: {matchLabels: {app: app, run: x}}}}]
- case: the input holds no workload to select
  objects: [{PodDisruptionBudget: {maxUnavailable: 1}}]
- case: a label that the controller adds
  objects: [{StatefulSet: {}}, {PodDisruptionBudget: {maxUnavailable: 1, selector: {matchLabels: {statefulset.kubernetes.io/pod-name: app-0}}}}]
