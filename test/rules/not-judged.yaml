- case: an unknown kind with placement fields, beside one without
  objects:
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {tolerations: [{key: a, operator: Exists}]}}
    - {apiVersion: example.com/v1, kind: Gadget, metadata: {name: b}, spec: {nodeSelector: {matchLabels: {a: b}}}}
  fires: [{name: a, says: 'paths: ["spec"], shape: fields'}]
