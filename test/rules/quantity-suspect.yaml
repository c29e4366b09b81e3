- case: thousandths of a byte
  objects: [{Deployment: {resources: {requests: {memory: 384m}}}}]
  fires: [{at: /spec/template/spec/containers/0/resources/requests/memory, says: "did you mean 384Mi?"}]
- case: a forgotten unit on each
  objects: [{Deployment: {resources: {limits: {cpu: 500, memory: 512}}}}]
  fires: [{says: "did you mean 500m?"}, {says: "did you mean 512Mi?"}]
- case: a capital M on a CPU
  objects: [{Deployment: {resources: {requests: {cpu: 250M}}}}]
  fires: [{says: "did you mean 250m?"}]
- case: a large machine, a fraction as the API server spells it, and zero
  objects:
    - Deployment: {resources: {requests: {cpu: 180, memory: 1500Gi}}}
    - Deployment: {name: stored, resources: {requests: {cpu: 0, memory: 1288490188800m, ephemeral-storage: 0}}}
