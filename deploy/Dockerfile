# The relay. From the repository's root:
#
#   docker build -f deploy/Dockerfile -t flowsmith-relay .                 # needs no Node.js
#   docker build -f deploy/Dockerfile -t flowsmith-relay --target app .    # also serves the phone app

FROM node:22-bookworm-slim AS pages
WORKDIR /src/web
COPY web/package.json web/package-lock.json web/.npmrc ./
RUN npm ci --omit=dev --ignore-scripts
COPY web ./
RUN npm run build

FROM rust:1.95-bookworm AS source
WORKDIR /src
COPY . ./

FROM source AS build-app
COPY --from=pages /src/web/dist web/dist
RUN FLOWSMITH_WEB_BUNDLE=web/dist cargo build --release --locked --package flowsmith

FROM source AS build-headless
RUN cargo build --release --locked --package flowsmith --features headless

FROM debian:bookworm-slim AS base
ENV HOST=0.0.0.0 PORT=8787
EXPOSE 8787
USER 65534:65534
# The image has no curl.
HEALTHCHECK CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/$PORT && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q '\"ok\":true' <&3"]
ENTRYPOINT ["flowsmith", "relay"]

FROM base AS app
COPY --from=build-app /src/target/release/flowsmith /usr/local/bin/
CMD ["--app"]

FROM base AS headless
COPY --from=build-headless /src/target/release/flowsmith /usr/local/bin/
