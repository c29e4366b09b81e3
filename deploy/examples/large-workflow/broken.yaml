# The whole pipeline is embedded in the schedule, whose controller rewrites the object every ten seconds.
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
      entrypoint: pipeline
      templates:
        - name: pipeline
          steps:
            - [{name: extract, template: extract}]
            - [{name: train, template: train}]
        - name: extract
          script:
            image: example.com/python
            command: [python]
            source: &program |
              # Compiled pipelines repeat their whole program in every step.
              import json, pathlib, sys
              settings = json.loads(pathlib.Path("/inputs/settings.json").read_text())
              rows = [json.loads(line) for line in open(settings["source"])]
              kept = [row for row in rows if row["quality"] >= settings["threshold"]]
              pathlib.Path("/outputs/rows.json").write_text(json.dumps(kept))
              print(f"kept {len(kept)} of {len(rows)} rows", file=sys.stderr)
        - name: train
          script:
            image: example.com/python
            command: [python]
            source: *program
