FROM node:22-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
# The build bundles the editor's script with npm.
COPY --from=node /usr/local /usr/local
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked && cp target/release/baton /baton

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home baton \
    && install --directory --owner baton --mode 700 /data
COPY --from=build /baton /usr/local/bin/baton
USER 10001
ENV BATON_DATA_DIR=/data
WORKDIR /data
VOLUME /data
EXPOSE 8040
HEALTHCHECK --interval=10s --timeout=3s \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8040/healthz"]
ENTRYPOINT ["baton"]
CMD ["serve", "--host", "0.0.0.0"]
