- case: a Windows pool is open to a pod that names no OS, even by spec.os
  policy: {}
  pools: [{name: linux}, {name: win, labels: {kubernetes.io/os: windows}}]
  objects:
    - Deployment: {pod: {os: {name: linux}}}
    - Deployment: {name: linux, pod: {nodeSelector: {kubernetes.io/os: linux}}}
    - Deployment: {name: windows, pod: {nodeSelector: {kubernetes.io/os: windows}}}
  fires: [{name: app, says: Windows in win}]
- case: a taint keeps it out
  policy: {}
  pools: [{name: linux}, {name: win, labels: {kubernetes.io/os: windows}, taints: ["os=windows:NoSchedule"]}]
  objects: [{Deployment: {}}]
