# From the repository's root: docker build -f deploy/Dockerfile -t skirmish:dev .
# For your own game, copy this file and set PACKAGE to its main package.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG PACKAGE=./cmd/skirmish
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -o /skirmish "$PACKAGE"
RUN mkdir -p /writable/data /writable/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# A new volume takes its owner from the folder that it covers.
COPY --from=build --chown=65532:65532 /writable/ /
COPY --from=build /skirmish /skirmish
USER 65532:65532
EXPOSE 7400/tcp 7400/udp 7401/tcp
ENTRYPOINT ["/skirmish"]
CMD ["serve", "--data=/data", "--listen=:7400", "--admin-listen=:7401"]
