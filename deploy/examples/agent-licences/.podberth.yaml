budgets:
  - {name: pipeline-licences, match: {namespace: agents}, maxPods: 100}
