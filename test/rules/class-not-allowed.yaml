- case: another namespace claims the class, and gets none of its fixes
  policy: &kept {extends: [sas-viya], classes: {connect: {namespaces: [viya-.*]}}}
  objects: [{Pod: {cls: connect, namespace: shop}}]
  fires: [{says: namespace shop, severity: error}]
- case: a namespace that may
  policy: *kept
  objects: [{Pod: {placed: connect, namespace: viya-prod}}]
- case: a manifest with no namespace may go to any
  policy: *kept
  objects: [{Pod: {placed: connect}}]
