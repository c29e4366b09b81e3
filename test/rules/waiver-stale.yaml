- case: an expired waiver no longer waives
  policy: {waivers: [{rule: node-name-bypass, reason: a test, until: 2020-01-31}]}
  objects: [&pinned {Pod: {pod: {nodeName: a}}}]
  fires: [{severity: warning, says: expired on 2020-01-31}]
  also: [node-name-bypass]
- case: one that matches nothing
  policy: {waivers: [{rule: node-name-bypass, match: {name: other}, reason: a test}]}
  objects: [*pinned]
  fires: [{severity: note}]
  also: [node-name-bypass]
- case: one in use, and one whose rule did not run
  policy: {waivers: [{rule: node-name-bypass, reason: a test, until: 2999-01-31}, {rule: class-leak, reason: a test}]}
  objects: [*pinned]
- case: an annotation on the controller, and one for a rule that may not be waived so
  policy: {selfWaivers: [toleration-blanket]}
  objects:
    - Deployment: {name: above, metadata: {annotations: {podberth.io/ignore: toleration-blanket}}}
    - Deployment: {name: unlisted, annotations: {podberth.io/ignore: unschedulable}}
    - Deployment: {name: right, annotations: {podberth.io/ignore: toleration-blanket}}
  fires: [{says: only on the pod template}, {says: selfWaivers does not list it}]
