# Add to .gitlab-ci.yml. PODBERTH_DEB_URL is a CI/CD variable: where you keep the .deb from `./dev package`.
podberth:
  image: debian:12-slim
  before_script:
    - apt-get update -qq && apt-get install -qq -y curl
    - curl -fsSL -o /tmp/podberth.deb "$PODBERTH_DEB_URL" && apt-get install -qq -y /tmp/podberth.deb
  script:
    - podberth lint --format junit > podberth.xml || true
    - podberth lint --color always
  artifacts:
    when: always
    reports:
      junit: podberth.xml
