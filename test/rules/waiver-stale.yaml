- case: an expired waiver no longer waives
  policy: {waivers: [{rule: node-name-bypass, reason: a test, until: 2020-01-31}]}
  objects: [&pinned {Pod: {pod: {nodeName: a}}}]
  fires: [{severity: warning, says: expired on 2020-01-31}]
  also: [node-name-bypass]
- case: one that matches nothing
  policy: {waivers: [{rule: node-name-bypass, match: {name: other}, reason: a test}]}
  objects: [*pinned]
  fires: [{severity: note}]
  also: [node-name-bypass]
- case: one in use, and one whose rule did not run
  policy: {waivers: [{rule: node-name-bypass, reason: a test, until: 2999-01-31}, {rule: class-leak, reason: a test}]}
  objects: [*pinned]
