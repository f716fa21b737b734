# Publishes the image and the charts for a tag such as v0.1.0.
# The repository variable REGISTRY names where: a host and a path, in lower case. The login is the secrets
# REGISTRY_USER and REGISTRY_PASSWORD, or else the workflow's own token.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
      - uses: azure/setup-helm@v4
      - name: Check the tag and the registry
        run: |
          : "${REGISTRY:?Set the repository variable REGISTRY}"
          version=$(yq .version helm/memcar/Chart.yaml)
          [ "$GITHUB_REF_NAME" = "v$version" ] || { echo "The tag must be v$version" >&2; exit 1; }
          echo "VERSION=$version" >> "$GITHUB_ENV"
      - name: Log in
        env:
          LOGIN: ${{ secrets.REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          printenv PASSWORD | docker login "${REGISTRY%%/*}" --username "$LOGIN" --password-stdin
          printenv PASSWORD | helm registry login "${REGISTRY%%/*}" --username "$LOGIN" --password-stdin
      - name: Publish the image
        run: |
          docker build --tag "$REGISTRY/memcar:$VERSION" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker push "$REGISTRY/memcar:$VERSION"
      - name: Publish the charts, with that image as their default
        run: |
          yq --inplace '.image.repository = strenv(REGISTRY) + "/memcar"' helm/memcar-sidecar/values.yaml
          for chart in memcar-sidecar memcar; do
            helm package --dependency-update "helm/$chart"
            helm push "$chart-$VERSION.tgz" "oci://$REGISTRY/charts"
          done
