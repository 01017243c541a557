# Build it from the repository's root: docker build -f deploy/Dockerfile -t darner .
ARG BASE=docker.io/library/debian:bookworm-slim

FROM $BASE AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-venv
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY src /source/src
RUN python3 -m venv /opt/darner \
    && /opt/darner/bin/pip install --no-cache-dir -c /source/constraints.txt '/source[sourcemaps]'

FROM $BASE
# A sandbox has only the image's programs. Add what your projects need, such as "nodejs npm".
ARG TOOLCHAINS=""
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates git openssh-client postgresql-client python3-venv tini $TOOLCHAINS \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 8740 --user-group --home-dir /var/lib/darner darner \
    && install -d -o darner -g darner -m 700 /var/lib/darner
COPY --from=build /opt/darner /opt/darner
RUN ln -s /opt/darner/bin/darner /usr/local/bin/darner

USER 8740:8740
WORKDIR /var/lib/darner
ENV DARNER_HOME=/var/lib/darner DARNER_HOST=0.0.0.0 LANG=C.UTF-8
VOLUME /var/lib/darner
EXPOSE 8740
# tini reaps what git and sandboxes leave behind, and passes signals to darner alone.
ENTRYPOINT ["tini", "--", "darner"]
CMD ["serve"]
