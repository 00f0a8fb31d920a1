# Which release each wave runs. Changed by release, promote, rollback, hold and unhold.
version: 1
waves:
  rest:
    release: v2
    since: "2026-12-02T00:00:00Z"
    previous: v1
head:
  release: v2
  since: "2026-12-01T00:00:00Z"
holds:
  prod/web/blog:
    release: v1
    since: "2026-12-01T00:00:00Z"
    reason: Under audit
