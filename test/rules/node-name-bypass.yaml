- case: in a template
  objects: [{Deployment: {pod: {nodeName: node-1}}}]
  fires: [{at: /spec/template/spec/nodeName, severity: warning}]
- case: the scheduler wrote it on a stored Pod
  objects: [{Pod: {pod: {nodeName: node-1}, metadata: {resourceVersion: "7"}}}]
