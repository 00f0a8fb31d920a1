name: Bots

# Renovate and Dependabot change versions, and cannot run synth.
on: pull_request

permissions:
  contents: read

jobs:
  # This job runs the new packages' code, so it gets no token that can write.
  synth:
    if: >-
      contains(fromJSON('["renovate[bot]", "dependabot[bot]"]'), github.event.pull_request.user.login)
      && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npx cdk8s-fleet synth --annotations
      - name: Collect the changes
        run: |
          git add --all
          git diff --cached --binary --no-renames > "$RUNNER_TEMP/synth.patch"
      - uses: actions/upload-artifact@v7
        with:
          name: synth
          path: ${{ runner.temp }}/synth.patch
          retention-days: 1

  commit:
    needs: synth
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - id: app
        if: vars.FLEET_APP_CLIENT_ID != ''
        uses: actions/create-github-app-token@v3.1.1
        with:
          client-id: ${{ vars.FLEET_APP_CLIENT_ID }}
          private-key: ${{ secrets.FLEET_APP_PRIVATE_KEY }}
          permission-contents: write
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          token: ${{ steps.app.outputs.token || github.token }}
      - uses: actions/download-artifact@v8
        with:
          name: synth
          path: ${{ runner.temp }}
      - name: Commit
        env:
          BRANCH: ${{ github.head_ref }}
        run: |
          git apply --index --allow-empty --include='dist/*' --include='.fleet/helm/*' "$RUNNER_TEMP/synth.patch"
          git diff --cached --quiet && exit 0
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Synthesize dist/ [dependabot skip]'
          git push origin "HEAD:refs/heads/$BRANCH"
