# The schedule only names a WorkflowTemplate, which is written once.
apiVersion: kubeflow.org/v1beta1
kind: ScheduledWorkflow
metadata:
  name: nightly-training
spec:
  enabled: true
  trigger:
    cronSchedule: {cron: "0 0 2 * * *"}
  workflow:
    spec:
      workflowTemplateRef: {name: training}
