default:
  image: node:24
  before_script:
    - npm ci

variables:
  GIT_DEPTH: 0 # the gate reads the base and the commit messages
  REGISTRY_HOST: registry.example.com

stages: [test, deploy]

.log-in: &log-in |
  mkdir -p ~/.docker
  auth=$(printf '%s:%s' "$REGISTRY_USERNAME" "$REGISTRY_PASSWORD" | base64 -w 0)
  printf '{"auths":{"%s":{"auth":"%s"}}}' "$REGISTRY_HOST" "$auth" > ~/.docker/config.json

plan:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # A merged results pipeline runs on a merge into the target branch. Any other runs on the source branch.
    - BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - npm test
    - npx cdk8s-fleet plan --base "$BASE" --format markdown > plan.md
    - npx cdk8s-fleet check --base "$BASE"
  artifacts:
    expose_as: Plan
    paths: [plan.md]
    when: always

# Two merge requests can each pass, and still clash once both are merged.
check:
  rules: &on-main
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - BASE="$CI_COMMIT_BEFORE_SHA"
    - if [[ "$BASE" =~ ^0+$ ]]; then BASE=HEAD; fi # the branch's first push
    - npx cdk8s-fleet check --base "$BASE"
    - npm test

publish:
  stage: deploy
  resource_group: publish
  rules: *on-main
  script:
    - *log-in
    - git fetch origin "$CI_DEFAULT_BRANCH"
    - git remote set-head origin "$CI_DEFAULT_BRANCH"
    - npx cdk8s-fleet push

reconcile:
  resource_group: publish # one job at a time moves the clusters forward
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - *log-in
    - TOKEN="${FLEET_GIT_TOKEN:?must hold a token that may push to the default branch}"
    - git remote set-url origin "$CI_SERVER_PROTOCOL://fleet:$TOKEN@${CI_PROJECT_URL#*://}.git"
    - if [ -z "$KUBECONFIG" ]; then SKIP='--skip promote --skip record'; fi
    - npx cdk8s-fleet reconcile --branch "$CI_DEFAULT_BRANCH" $SKIP
