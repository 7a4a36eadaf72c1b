FROM python:3.12-slim

ENV EARLEAF_DATA_DIR=/data \
    EARLEAF_CACHE_DIR=/data/cache \
    PIP_NO_CACHE_DIR=1 \
    PYTHONUNBUFFERED=1

# The address of PyTorch's CPU builds. Without it the image works the same, but is gigabytes larger.
ARG TORCH_INDEX_URL
RUN pip install ${TORCH_INDEX_URL:+--index-url "$TORCH_INDEX_URL"} "torch>=2.14" torchvision
RUN --mount=target=/source pip install /source

RUN useradd --create-home earleaf && install -d -o earleaf -m 700 /data
USER earleaf
VOLUME /data
EXPOSE 8501
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/healthz')"]
CMD ["earleaf", "serve", "--host", "0.0.0.0"]
