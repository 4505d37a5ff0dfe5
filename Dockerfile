# For amd64 and arm64. With no arguments it runs /config/config.yaml; `demo` and every other command work too.
ARG BASE=debian:trixie-slim

FROM $BASE AS python
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3 '^libasound2(t64)?$' \
    && rm -rf /var/lib/apt/lists/*

FROM python AS build
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
WORKDIR /source
COPY pyproject.toml hatch_build.py constraints.txt README.md LICENSE ./
COPY daemon daemon
COPY devices devices
COPY pipelines pipelines
RUN python3 -m venv /opt/handcue \
    && /opt/handcue/bin/pip install --no-cache-dir --constraint constraints.txt . \
    && /opt/handcue/bin/pip uninstall --yes pip setuptools

FROM python
COPY --from=build /opt/handcue /opt/handcue
COPY docker/start docker/health /usr/local/bin/
RUN useradd --uid 1000 --user-group --groups video,audio --home-dir /config --no-create-home handcue \
    && install -d -o handcue -g handcue -m 700 /config \
    && chmod 755 /usr/local/bin/start /usr/local/bin/health
ENV PATH=/opt/handcue/bin:/usr/local/bin:/usr/bin:/bin HANDCUE_HTTP__HOST=0.0.0.0 HANDCUE_HTTP__PORT=8484
USER handcue
WORKDIR /config
VOLUME /config
EXPOSE 8484
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["/usr/local/bin/health"]
ENTRYPOINT ["/usr/local/bin/start"]
