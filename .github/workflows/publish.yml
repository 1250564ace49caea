# Publishes to JSR and npm when a tag such as v0.1.0 is pushed. Both registries must first be told
# to trust this workflow, so that no token is stored.
name: Publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: node:26-bookworm
    steps:
      - uses: actions/checkout@v7
      - name: The tag is the version of both manifests
        run: |
          for manifest in package.json deno.json; do
            test "v$(node -p "require('./$manifest').version")" = "$GITHUB_REF_NAME"
          done
      - run: bash .ci/run

  publish:
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: npm ci
      - run: npx deno publish
      - run: npm publish --access public
