- case: a collector with no tolerations
  pools: [system, cas]
  objects: [{DaemonSet: {}}]
  fires: [{severity: note, says: no pod on cas}]
- case: it does not select the tainted pool
  pools: [system, cas]
  objects: [{DaemonSet: {pod: {nodeSelector: {kubernetes.azure.com/mode: system}}}}]
