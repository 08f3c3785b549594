# The image of daemonset.yaml. From the repository's root:
#   docker build -f deploy/Dockerfile -t gfxkit:local .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -tags static -trimpath -buildvcs=false -ldflags=-s -o /gfxkit ./cmd/gfxkit

# gfxkit runs once and exits; the shell is there to repeat it.
FROM busybox:1.37
COPY --from=build /gfxkit /usr/local/bin/gfxkit
USER 65532:65532
ENTRYPOINT ["gfxkit"]
