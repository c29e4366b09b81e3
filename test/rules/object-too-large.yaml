- case: above the policy's threshold
  policy: {maxObjectSize: 100}
  objects: [{Deployment: {}}]
  fires: [{at: /metadata/name, severity: warning}]
- case: a ConfigMap is written once
  policy: {maxObjectSize: 10}
  objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {b: c}}]
