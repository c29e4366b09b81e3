# Add to .gitlab-ci.yml. PODBERTH_DEB_URL is a CI/CD variable: where you keep the .deb from `./dev package`.
podberth:
  image: debian:12-slim
  variables:
    GIT_DEPTH: 0
  before_script:
    - apt-get update -qq && apt-get install -qq -y curl git
    - curl -fsSL -o /tmp/podberth.deb "$PODBERTH_DEB_URL" && apt-get install -qq -y /tmp/podberth.deb
  script:
    - podberth lint --format junit > podberth.xml || true
    - podberth diff --base "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD~1}" --format markdown > podberth-diff.md || true
    - podberth diff --base "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD~1}" --color always
  artifacts:
    when: always
    paths: [podberth-diff.md]
    reports:
      junit: podberth.xml
