# Untested: no Docker engine has built this image yet.
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/memoryhub \
    && /opt/memoryhub/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[oidc,otel,redis,s3]"

FROM python:3.11-slim
COPY --from=build /opt/memoryhub /opt/memoryhub
RUN useradd --system --create-home --home-dir /data memoryhub
USER memoryhub
ENV PATH=/opt/memoryhub/bin:$PATH MEMORYHUB_HOME=/data MEMORYHUB_MODEL_CACHE_DIR=/data/models
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["memoryhub"]
CMD ["serve", "--host", "0.0.0.0"]
