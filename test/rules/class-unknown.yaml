- case: a misspelt class gets a suggestion, and no other finding
  objects: [{Deployment: {cls: statefull}}]
  fires: [{at: /spec/template/metadata/labels/workload.sas.com~1class, says: "did you mean stateful?", severity: error}]
- case: the pod's label outranks the object's
  objects: [{Deployment: {placed: connect, metadata: {labels: {workload.sas.com/class: nonsense}}}}]
- case: a site adds a class of its own
  policy: {extends: [sas-viya], classes: {gpu: {}}}
  objects: [{Deployment: {placed: gpu}}]
- case: that it then fits no pool is no second finding
  pools: [stateful]
  objects: [{Deployment: {cls: statefull}}]
  fires: [{}]
