name: Scheduled

on:
  schedule:
    - cron: '*/15 * * * *'
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: read # for a source of previews

concurrency: publish # one job at a time moves the clusters forward

jobs:
  reconcile:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      HAS_CLUSTERS: ${{ secrets.KUBECONFIG != '' }}
      HAS_REGISTRY: ${{ secrets.REGISTRY_PASSWORD != '' }}
    steps:
      - id: app # the job's own token cannot push to a protected branch
        if: vars.FLEET_APP_CLIENT_ID != ''
        uses: actions/create-github-app-token@v3.1.1
        with:
          client-id: ${{ vars.FLEET_APP_CLIENT_ID }}
          private-key: ${{ secrets.FLEET_APP_PRIVATE_KEY }}
          permission-contents: write
      - uses: actions/checkout@v6
        with:
          ref: main
          fetch-depth: 0
          token: ${{ steps.app.outputs.token || github.token }}
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - name: Reach the clusters
        if: env.HAS_CLUSTERS == 'true'
        env:
          TEXT: ${{ secrets.KUBECONFIG }}
        run: |
          printf '%s' "$TEXT" > "$RUNNER_TEMP/kubeconfig"
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
      - if: env.HAS_REGISTRY == 'true'
        uses: docker/login-action@v4
        with:
          registry: registry.example.com
          username: ${{ secrets.REGISTRY_USERNAME }}
          password: ${{ secrets.REGISTRY_PASSWORD }}
      - name: Reconcile
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: npx cdk8s-fleet reconcile --branch main --annotations ${{ env.HAS_CLUSTERS != 'true' && '--skip promote --skip record' || '' }}
