environments:
  - name: dev
    paths: [clusters/dev]
    pools: [{name: general, labels: {pool: general}}, {name: batch, labels: {pool: batch}}]
  - name: prod
    paths: [clusters/prod]
    pools: [{name: general, labels: {pool: general}}]
