FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
# The allocator is built for a page size, and some Arm nodes have 64 KiB.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    if [ "$(uname -m)" = aarch64 ]; then export JEMALLOC_SYS_WITH_LG_PAGE=16; fi && \
    CARGO_PROFILE_RELEASE_STRIP=symbols cargo build --release --locked && cp target/release/memcar /memcar
# A mirror of the model hub, if the build cannot reach the hub.
ARG HF_ENDPOINT
RUN scripts/image-root /memcar /image && mkdir /empty

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /empty /var/lib/memcar
ENV PATH=/usr/bin MEMCAR_DATA_DIR=/var/lib/memcar MEMCAR_MODEL_CACHE=/usr/share/memcar/models
USER 65532:65532
ENTRYPOINT ["/usr/bin/memcar"]
CMD ["serve"]
