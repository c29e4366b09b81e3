- case: the pool's taint keeps the plugin out
  policy: &quiet {rules: {daemonset-misses-pool: "off"}}
  pools: &pools [{name: web, machineType: m5.large}, {name: gpu, machineType: g5.xlarge, taints: ["team=ml:NoSchedule"]}]
  objects:
    - DaemonSet:
        name: nvidia-device-plugin
        pod: {volumes: &socket [{name: plugins, hostPath: {path: /var/lib/kubelet/device-plugins}}]}
    - Deployment: &train {resources: {limits: {nvidia.com/gpu: 1}}, pod: {tolerations: &ml [{key: team, operator: Exists}]}}
  fires: [{name: app, says: "team=ml:NoSchedule"}]
- case: it tolerates the taint
  policy: *quiet
  pools: *pools
  objects: [{DaemonSet: {name: nvidia-device-plugin, pod: {volumes: *socket, tolerations: *ml}}}, {Deployment: *train}]
- case: no plugin is in the input
  policy: *quiet
  pools: *pools
  objects: [{Deployment: *train}]
