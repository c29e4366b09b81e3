# pre-commit passes only the changed files; --context lets the rules see the objects around them.
# Without `verbose`, pre-commit would hide warnings behind "Passed".
- id: podberth
  name: podberth
  description: Check where Kubernetes pods will land, and whether they will be left alone there.
  entry: lint/run-or-build lint --context . --allow-empty
  language: script
  files: (?i)\.(ya?ml|json|tf|tfvars|tpl)$
  require_serial: true
  verbose: true
- id: podberth-fix
  name: podberth fix
  description: Apply podberth's safe fixes, and report what is left.
  entry: lint/run-or-build fix --context . --allow-empty
  language: script
  files: (?i)\.(ya?ml|json|tf|tfvars|tpl)$
  require_serial: true
  verbose: true
