# Which changed lines may bear on placement, for `podberth diff`. Each list holds patterns for a whole string.
# A key's path starts with its document's kind, and is in lower case without "_" or "-": deployment/spec/replicas.

files:
  - .*\.(ya?ml|json|tf|tfvars|tofu|hcl|jsonnet|libsonnet|cue|toml|gotmpl|tpl|tftpl|tmpl|template|j2|jinja2?|bicep|env)
# Programs have variables called `memory` too, so in these only `keys` and `values` count.
programs:
  - .*\.(py|ts|js|go|sh|groovy|rb|nix|star|k|pkl|dhall)
  - (.*/)?(Jenkinsfile|Makefile|Tiltfile)[^/]*
nestedByBrackets:
  - .*\.(json|tf|tfvars|tofu|hcl|jsonnet|libsonnet)
# These count only if a pod or a pool is made from them.
seldomDeployed:
  - (.*/)?(\.github|\.gitlab|\.devcontainer|docs?|tests|testdata|fixtures|node_modules|vendor)/.*
  - (.*/)?(\.gitlab-ci|(docker-)?compose[^/]*|package(-lock)?|[^/]*schema|renovate|openapi|swagger)\.(ya?ml|json)
  - .*([._]test|\.spec|\.lock|\.min)\.\w+|(.*/)?test_[^/]*

# Of Terraform's resources, only those about a cluster count.
resources:
  - /(resource|data) .*
clusterResources:
  - /resource \S*(container(cluster|nodepool)|kube|helm|eks|k8s|launchtemplate|autoscalinggroup|nodepool|nodegroup).*

never:
  - (secret|sealedsecret|externalsecret|service|ingress|networkpolicy|(cluster)?role(binding)?|customresourcedefinition)/.*
  - (persistentvolumeclaim|prometheusrule|servicemonitor|podmonitor|certificate)/.*
  - .*/(env|extraenv|envfrom|command|args|sops|expr|description|metrics|triggers|volumeclaimtemplates?)(/.*)?
  - .*/(image|tag|version|storage|displayname|[^/]*(disk|volumesize|utilization|percent|threshold|timeout)[^/]*)
  - .*/(sessionaffinity|[^/]*cookie)[^/]*(/.*)?

# With any value.
keys:
  - .*/[^/]*(nodeselector|toleration|affinity|topologyspread|taint|nodelabel|nodepoolslabel|k8slabel)[^/ ]*(/.*)?
  - .*/[^/]*(instancetype|instancefamil|machinetype|vmsize|servertype|flavorname|capacitytype|accelerator)[^/ ]*(/.*)?
  - .*/(priorityclass(name)?|runtimeclassname|nodename|nodeclassref|[^/]*safetoevict|[^/]*donotdisrupt)(/.*)?
  - .*(nodepool|nodegroup|nodeconfig|instancegroup|agentpool).*/(labels|zones?|nodelocations|availabilityzones|spot|preemptible)(/.*)?
  - .*(nodepool|karpenter|provisioner).*/requirements/.*
  - .*/(requests|limits|extraresource[^/]*)/[^/]*(cpu|memory|gpu|hugepages|ephemeralstorage|\.[^/]*/)[^/]*
  - application(set)?/.*destination/(name|server)
# With a number, a quantity or an expression.
amounts:
  - .*/[^/]*(cpu|cores|mem|gpu|ephemeralstorage)[^/]*(/(guarantee|limit|requests?|min|max|count|default))?
  - .*/([^/]*replica(s|count)|parallelism|instances|(min|max)(runners|pods[^/]*)|[^/]*node(count|s))
  - .*(node|pool|cluster|eks|aks|gke|scal).*/(total)?(min|max|minimum|maximum|desired|count)(size|count|capacity)?
amountValues:
  - '[\d.]+([a-zA-Z]{1,3})?'
expressions:
  - .*(\{\{|\$\{|\b(var|local|each|std)\.).*
# Under any key: the machine types of AWS, Google Cloud and Azure, and a template's use of placement values.
values:
  - '[a-z]{1,3}\d[a-z\d-]*\.(nano|micro|small|medium|\d*x?large|metal[\w-]*)'
  - '[a-z]\d[a-z]?-(standard|highmem|highcpu|highgpu|ultramem|ultragpu|megamem|custom|medium|small|micro)[\w-]*'
  - Standard_[A-Z]+\d\w*
  - \{\{.*\.(nodeSelector|tolerations|affinity|topologySpreadConstraints|resources)\b.*

# Of the lines that count, those that declare a pool, and those that name an object which the pod or the pool needs.
pools:
  - .*(nodepool|nodegroup|agentpool|instancegroup|machinedeployment|machinepool).*
classNames:
  - .*/(priorityclassname|runtimeclassname|nodeclassref/name)
