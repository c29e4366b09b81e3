name: podberth
description: Check where Kubernetes pods will land, and annotate the lines at fault.
branding: {icon: anchor, color: blue}
inputs:
  paths:
    description: Files and folders to check, one to a line.
    default: .
  args:
    description: More options for `podberth lint`, separated by white space.
    default: ""
  sarif-file:
    description: Also write a SARIF report to this file.
    default: ""
runs:
  using: composite
  steps:
    - name: podberth lint
      shell: bash
      # Inputs go through the environment, so that none is ever read as shell code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        PODBERTH_INSTALL_PACKAGES: "1"
      run: '"$GITHUB_ACTION_PATH/deploy/ci/github-action"'
