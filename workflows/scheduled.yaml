name: Scheduled

on:
  schedule:
    - cron: '*/15 * * * *'
  workflow_dispatch:

permissions:
  contents: write
  actions: write

concurrency: scheduled

jobs:
  update:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      HAS_DISCOVERY: 'false' # make it 'true' once the fleet has `discovery`
      HAS_CLUSTERS: ${{ secrets.KUBECONFIG != '' }}
      HAS_REGISTRY: ${{ secrets.REGISTRY_PASSWORD != '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: main
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - name: Reach the clusters
        if: env.HAS_CLUSTERS == 'true'
        env:
          TEXT: ${{ secrets.KUBECONFIG }}
        run: |
          printf '%s' "$TEXT" > "$RUNNER_TEMP/kubeconfig"
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
      - if: env.HAS_CLUSTERS == 'true' && env.HAS_REGISTRY == 'true' # promote reads which artifact is current
        uses: docker/login-action@v3
        with:
          registry: registry.example.com
          username: ${{ secrets.REGISTRY_USERNAME }}
          password: ${{ secrets.REGISTRY_PASSWORD }}
      - run: npx cdk8s-fleet expire --annotations
      - if: env.HAS_CLUSTERS == 'true' && env.HAS_DISCOVERY == 'true'
        run: npx cdk8s-fleet discover --prune --annotations
      - if: ${{ !cancelled() && env.HAS_CLUSTERS == 'true' }}
        shell: bash # with pipefail
        run: npx cdk8s-fleet promote --annotations | tee "$RUNNER_TEMP/promote.log" # moves each template that can move; waiting is no failure
      - name: Commit
        if: ${{ !cancelled() }} # a command that fails leaves the files valid, and must not hold up the others
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add --all
          git diff --cached --quiet && exit 0
          # A rollback that removes objects is not published without the trailer that promote prints.
          trailers=$(grep -s '^Allow-' "$RUNNER_TEMP/promote.log" || true)
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Update the fleet on schedule' --message "$trailers"
          git push
          # A push with this job's token starts no workflow.
          if [ -f .github/workflows/publish.yaml ]; then gh workflow run publish.yaml; fi
