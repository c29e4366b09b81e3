# Where pods are described in the kinds that podberth knows. Every policy starts from this table.
podTemplates:
  - {kind: Pod, paths: [""], lifetime: pod}
  - {kind: PodTemplate, paths: [template], lifetime: template}
  - {kind: ReplicationController, paths: [spec.template], replicas: [replicas]}
  - {apiGroup: apps, kind: [Deployment, ReplicaSet, StatefulSet], paths: [spec.template], replicas: [replicas]}
  - {apiGroup: apps, kind: DaemonSet, paths: [spec.template], lifetime: daemon}
  - {apiGroup: batch, kind: Job, paths: [spec.template], lifetime: job, replicas: [parallelism]}
  - {apiGroup: batch, kind: CronJob, paths: [spec.jobTemplate.spec.template], lifetime: job, replicas: [parallelism]}

  - {apiGroup: argoproj.io, kind: Rollout, paths: [spec.template], replicas: [replicas]}
  - {apiGroup: apps.openshift.io, kind: DeploymentConfig, paths: [spec.template], replicas: [replicas]}
  - apiGroup: serving.knative.dev
    kind: Service
    paths: [spec.template]
    replicas: [metadata.annotations.autoscaling.knative.dev/min-scale, metadata.annotations.autoscaling.knative.dev/minScale]
    maxReplicas: [metadata.annotations.autoscaling.knative.dev/max-scale, metadata.annotations.autoscaling.knative.dev/maxScale]
    unbounded: true
  - {apiGroup: opendistro.sas.com, kind: OpenDistroCluster, paths: [spec.template]}
  - {apiGroup: actions.summerwind.dev, kind: RunnerSet, paths: [spec.template], lifetime: job, replicas: [replicas]}
  - apiGroup: actions.github.com
    kind: AutoscalingRunnerSet
    paths: [spec.template]
    lifetime: job
    replicas: [minRunners]
    maxReplicas: [maxRunners]
    unbounded: true
  - {apiGroup: actions.github.com, kind: AutoscalingRunnerSet, paths: [spec.listenerTemplate]}
  - {apiGroup: keda.sh, kind: ScaledJob, paths: [spec.jobTargetRef.template], lifetime: job, replicas: [parallelism]}
  - apiGroup: jobset.x-k8s.io
    kind: JobSet
    paths: ["spec.replicatedJobs[].template.spec.template"]
    lifetime: job
    replicas: [replicas, parallelism]

  - &trainingJob
    apiGroup: kubeflow.org
    kind: PyTorchJob
    paths: [spec.pytorchReplicaSpecs.*.template]
    lifetime: job
    replicas: [replicas]
  - {<<: *trainingJob, kind: TFJob, paths: [spec.tfReplicaSpecs.*.template]}
  - {<<: *trainingJob, kind: MPIJob, paths: [spec.mpiReplicaSpecs.*.template]}
  - {<<: *trainingJob, kind: XGBoostJob, paths: [spec.xgbReplicaSpecs.*.template]}
  - {<<: *trainingJob, kind: PaddleJob, paths: [spec.paddleReplicaSpecs.*.template]}
  - {<<: *trainingJob, kind: JAXJob, paths: [spec.jaxReplicaSpecs.*.template]}

  - &ray
    apiGroup: ray.io
    kind: RayCluster
    paths: [spec.headGroupSpec.template, "spec.workerGroupSpecs[].template"]
    replicas: [replicas]
    maxReplicas: [maxReplicas]
  - <<: *ray
    kind: RayJob
    paths: [spec.rayClusterSpec.headGroupSpec.template, "spec.rayClusterSpec.workerGroupSpecs[].template"]
    lifetime: job
  - {apiGroup: ray.io, kind: RayJob, paths: [spec.submitterPodTemplate], lifetime: job}
  - <<: *ray
    kind: RayService
    paths: [spec.rayClusterConfig.headGroupSpec.template, "spec.rayClusterConfig.workerGroupSpecs[].template"]

  # With auto-resources the first container is left unsized, and the operator makes it Guaranteed.
  - apiGroup: viya.sas.com
    kind: CASDeployment
    paths: [spec.controllerTemplate]
    overlays: [spec.controllerTemplateAdditions]
    sizing: first-container-at-run-time
  - apiGroup: viya.sas.com
    kind: CASDeployment
    paths: [spec.workerTemplate]
    defaults: [spec.controllerTemplate]
    overlays: [spec.workerTemplateAdditions]
    sizing: first-container-at-run-time
    replicas: [workers]
    onlyWithReplicas: true

  - &workflow
    apiGroup: argoproj.io
    kind: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate]
    paths: ["spec.templates[]"]
    defaults: [spec.templateDefaults, spec]
    shape: fields
    lifetime: template
    onlyWith: [container, script, containerSet, resource, data]
    patchedBy: [podSpecPatch]
    metadata: [podMetadata, metadata]
    containers: [container, script, "containerSet.containers[]", "sidecars[]"]
    lacks: [terminationGracePeriodSeconds]
  - <<: *workflow
    kind: CronWorkflow
    paths: ["spec.workflowSpec.templates[]"]
    defaults: [spec.workflowSpec.templateDefaults, spec.workflowSpec]
  # The embedded value is a workflow's spec or a whole workflow, as a map or as a JSON string.
  - <<: *workflow
    apiGroup: kubeflow.org
    kind: ScheduledWorkflow
    embedded: spec.workflow.spec
    paths: ["spec.workflow.spec.templates[]"]
    defaults: [spec.workflow.spec.templateDefaults, spec.workflow.spec]
  - <<: *workflow
    apiGroup: kubeflow.org
    kind: ScheduledWorkflow
    embedded: spec.workflow.spec
    paths: ["spec.workflow.spec.spec.templates[]"]
    defaults: [spec.workflow.spec.spec.templateDefaults, spec.workflow.spec.spec]

  - &spark
    apiGroup: sparkoperator.k8s.io
    kind: SparkApplication
    paths: [spec.driver]
    defaults: [spec]
    shape: fields
    lifetime: job
    sizing: spark
    replicas: [instances]
    patchedBy: [template]
    metadata: [""]
  - &executors {<<: *spark, paths: [spec.executor], maxReplicas: [dynamicAllocation.maxExecutors]}
  - {<<: *spark, kind: ScheduledSparkApplication, paths: [spec.template.driver], defaults: [spec.template]}
  - {<<: *executors, kind: ScheduledSparkApplication, paths: [spec.template.executor], defaults: [spec.template]}

  - apiGroup: monitoring.coreos.com
    kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
    paths: [spec]
    shape: fields
    replicas: [replicas, shards]
    metadata: [podMetadata]
    containers: [""]

  - &postgres
    apiGroup: postgres-operator.crunchydata.com
    kind: PostgresCluster
    paths: ["spec.instances[]"]
    defaults: [spec]
    shape: fields
    replicas: [replicas]
    containers: [""]
    lacks: [nodeSelector, terminationGracePeriodSeconds]
  - &backups
    <<: *postgres
    paths: [spec.backups.pgbackrest.repoHost]
    defaults: [spec.backups.pgbackrest, spec]
    lacks: [metadata, nodeSelector, terminationGracePeriodSeconds]
  - {<<: *backups, paths: [spec.backups.pgbackrest.jobs], lifetime: job}
