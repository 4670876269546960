# Two targets, `operator` and `trainer`. `make images` builds both.
ARG BASE_IMAGE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS base
# A pod's root is read-only, so what is not compiled now is compiled anew at every start.
RUN python3 -m compileall -q -x '/(test|tests|site-packages)/' \
      "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
 && echo 'kubeleague:x:10001:10001::/home/kubeleague:/bin/sh' >>/etc/passwd \
 && echo 'kubeleague:x:10001:' >>/etc/group \
 && install -d -o 10001 -g 10001 /home/kubeleague /opt/venv /app
# This user owns the environment, so that an image built on this one can simply `pip install`.
USER 10001:10001
RUN python3 -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /app

# The package alone. It is each image's last layer, and the only one that a change of source alters.
FROM base AS package
ARG PIP_INDEX_URL PIP_FIND_LINKS PIP_CERT
RUN pip install 'hatchling>=1.27'
COPY pyproject.toml README.md ./
COPY operator operator
COPY trainer trainer
RUN pip install --no-deps --no-build-isolation --prefix /tmp/package .

FROM base AS operator
ARG PIP_INDEX_URL PIP_FIND_LINKS PIP_CERT
COPY pyproject.toml constraints.txt /opt/kubeleague/
RUN cd /opt/kubeleague && python -c 'import tomllib; \
print(*tomllib.load(open("pyproject.toml", "rb"))["dependency-groups"]["operator"], sep="\n")' \
  | pip install -c constraints.txt -r /dev/stdin
COPY --from=package --chown=10001:10001 /tmp/package /opt/venv
# A platform may assign a user id that has no name, and some libraries ask for one.
ENV USER=kubeleague
ENTRYPOINT ["python", "-m", "kubeleague_operator"]

FROM base AS trainer
ARG PIP_INDEX_URL PIP_FIND_LINKS PIP_CERT
# cpu or cuda. PyPI has the CUDA build, and PyTorch's own index the CPU build.
ARG TORCH=cpu
ARG TORCH_INDEX
COPY constraints.txt /opt/kubeleague/
RUN case "$TORCH" in \
      cpu) index=${TORCH_INDEX:-https://download.pytorch.org/whl/cpu} ;; \
      cuda) index=$TORCH_INDEX ;; \
      *) echo "TORCH must be cpu or cuda" >&2; exit 2 ;; \
    esac \
 && pip install --no-deps ${index:+--index-url "$index"} -c /opt/kubeleague/constraints.txt torch \
 && rm -rf /opt/venv/lib/python3*/site-packages/torch/test
COPY pyproject.toml /opt/kubeleague/
RUN cd /opt/kubeleague && python -c 'import tomllib; \
print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
  | pip install -c constraints.txt -r /dev/stdin
COPY --from=package --chown=10001:10001 /tmp/package /opt/venv
# GKE mounts the GPU's driver in this folder, and leaves it to the image to look there.
ENV USER=kubeleague LD_LIBRARY_PATH=/usr/local/nvidia/lib64
CMD ["kubeleague", "--help"]
