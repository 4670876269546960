PYTHON ?= python3
VENV := .venv
READY := $(VENV)/.installed
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
# The tests start many Pythons, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint e2e chaos gpu-check bench bench-defaults images generate

demo: $(READY) ## Train a Connect Four league, then let it play random.
	$(VENV)/bin/kubeleague run examples/connect-four.yaml
	$(VENV)/bin/kubeleague versus runs/connect-four main random --matches 2000

test: $(READY) ## The tests that need no cluster.
	OMP_NUM_THREADS=1 $(VENV)/bin/pytest --ignore tests/e2e -n 2 --dist worksteal $(PYTEST_FLAGS)

lint: $(READY)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

e2e: $(READY) ## The tests on a real cluster.
	hack/on-cluster pytest tests/e2e $(PYTEST_FLAGS)

chaos: $(READY) ## Break a running league's pods 50 times, and report what that cost.
	hack/on-cluster python -m benchmarks.chaos $(CHAOS_FLAGS)

gpu-check: $(READY) ## On a machine with a GPU: the CUDA tests, and a short benchmark.
	$(VENV)/bin/pytest -m cuda --require-gpu tests/algorithms tests/runtime $(PYTEST_FLAGS)
	$(VENV)/bin/python -m benchmarks.kubeleague_selfplay --manifest gpu.yaml --seconds 20

bench: $(READY) ## Compare speed with other trainers. BENCH_FLAGS=pools, search, replay or gpu gives other tables.
	$(VENV)/bin/python -m benchmarks.compare $(BENCH_FLAGS)

bench-defaults: $(READY) ## Train a list of games on default settings, and compare each with its goal.
	$(VENV)/bin/python -m benchmarks.defaults $(BENCH_FLAGS)

images: ## Build both images, and push them if REGISTRY is set.
	hack/images

generate: $(READY) ## Rewrite the files that are derived from the models.
	$(VENV)/bin/python -m hack.generate

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --upgrade "pip>=25.1"
	$(VENV)/bin/python -m pip install --constraint constraints.txt --editable '.[envpool,games,minari,onnx,pgx,tensorboard,video]' --group dev
	touch $@
