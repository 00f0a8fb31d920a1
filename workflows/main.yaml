name: Main

# Two pull requests can each pass, and still clash once both are merged.
on:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      BASE: ${{ github.event.before }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the gate reads the base and the commit messages
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - name: Check
        run: |
          # The branch's first push has no commit before it, and GitHub gives zeros.
          if [[ "$BASE" =~ ^0+$ ]]; then BASE=HEAD; fi
          npx cdk8s-fleet check --base "$BASE" --annotations
      - run: npm test
