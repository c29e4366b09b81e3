- case: an item of a List has no kind
  objects: [{apiVersion: v1, kind: List, items: [{apiVersion: v1, metadata: {name: a}}]}]
  fires: [{severity: error, says: has no kind}]
