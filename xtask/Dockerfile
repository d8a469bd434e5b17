# The image in which `cross` builds and tests one row. Rust is mounted from outside.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

# What all rows share. The native compiler links build scripts.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends binutils-multiarch gcc libc6-dev qemu-user

# The row's linker and C library, from its target.toml.
ARG PACKAGES
RUN apt-get update && apt-get install --yes --no-install-recommends ${PACKAGES}
