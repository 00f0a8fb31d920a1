name: Pull request

on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: write

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      # A pull request is checked out merged into today's main, which its own base.sha may lag behind.
      BASE: ${{ github.event.merge_group.base_sha || 'HEAD^1' }}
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
      - run: npm test
      - name: Plan
        run: |
          npx cdk8s-fleet plan --base "$BASE" --format markdown --annotations > "$RUNNER_TEMP/plan.md"
          cat "$RUNNER_TEMP/plan.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository # a fork's token cannot write
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          MARK: <!-- cdk8s-fleet plan -->
        run: |
          # Other workflows comment as the same user, so the mark finds this one's comment.
          { echo "$MARK"; cat "$RUNNER_TEMP/plan.md"; } > "$RUNNER_TEMP/comment.md"
          issues="repos/$GITHUB_REPOSITORY/issues"
          own='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$own" | tail -n 1)
          if [ -n "$id" ]; then target=(--method PATCH "$issues/comments/$id"); else target=("$issues/$NUMBER/comments"); fi
          gh api --silent "${target[@]}" --field "body=@$RUNNER_TEMP/comment.md"
      - run: npx cdk8s-fleet check --base "$BASE" --annotations
