- case: the limit becomes the request
  policy: &autopilot {extends: [gke-autopilot]}
  objects: [&collector {DaemonSet: {resources: {requests: {cpu: 100m, memory: 200M}, limits: {memory: 3G}}}}]
  fires: [{severity: warning, says: memory limit 3G becomes 200M}]
- case: unless the cluster bursts
  policy: {extends: [gke-autopilot], autopilot: {bursting: true}}
  objects: [*collector]
- case: missing requests get defaults
  policy: *autopilot
  objects: [{Deployment: {}}]
  fires: [{says: "requests cpu 500m, memory 2Gi"}]
- case: too much memory for the CPU
  policy: *autopilot
  objects: [{Pod: {resources: {limits: {cpu: 250m, memory: 13Gi}}}}]
  fires: [{says: "requests cpu 2, memory 13Gi"}]
- case: too little
  policy: *autopilot
  objects: [{Pod: {resources: {limits: {cpu: 4, memory: 1Gi}}}}]
  fires: [{says: "requests cpu 4, memory 4Gi"}]
- case: already in range
  policy: *autopilot
  objects: [{Pod: {resources: {limits: {cpu: 500m, memory: 1Gi}}}}]
- case: the request that is raised is the news
  policy: {extends: [gke-autopilot]}
  objects: [{Pod: {resources: {requests: {cpu: 4, memory: 1Gi}}}}]
  fires: [{says: memory request 1Gi becomes 4Gi}]
