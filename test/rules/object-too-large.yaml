- case: above the policy's threshold
  policy: {maxObjectSize: 100}
  objects: [{Deployment: {}}]
  fires: [{at: /metadata/name, severity: warning}]
- case: its environment counts
  policy: {maxObjectSize: 250}
  objects: [{Pod: {pod: {containers: [{name: a, image: b, env: [&one {name: A, value: b}, *one, *one, *one, *one, *one]}]}}}]
  fires: [{at: /metadata/name}]
- case: the same Pod without it
  policy: {maxObjectSize: 250}
  objects: [{Pod: {}}]
- case: a ConfigMap is written once
  policy: {maxObjectSize: 10}
  objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {b: c}}]
