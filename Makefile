PYTHON ?= python3
TOOLS := .venv-tools/bin/python -m

.PHONY: install demo test lint accuracy benchmark train train-court export

install: .venv/installed

demo: .venv/installed
	.venv/bin/courtside demo --web 8642

test: .venv/test
	.venv/bin/pytest

lint: .venv/test .venv/lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

accuracy: .venv-tools/measure .venv-tools/export .venv-tools/test
	$(TOOLS) pytest tests/measured

benchmark: .venv-tools/measure .venv-tools/compare
	$(TOOLS) tools.benchmark
	$(TOOLS) tools.benchmark_fusion

# glibc would otherwise hand each step's tensors back to the kernel, and fault them in again.
TRAIN := MALLOC_MMAP_THRESHOLD_=4000000000 MALLOC_TRIM_THRESHOLD_=8000000000 $(TOOLS)

train: .venv-tools/train
	$(TRAIN) tools.training.train $(ARGS)

train-court: .venv-tools/train
	$(TRAIN) tools.training.court.train $(ARGS)

export: .venv-tools/train .venv-tools/export
	$(TOOLS) tools.training.export $(ARGS)

.venv/installed .venv-tools/installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --upgrade "pip>=25.1"
	$(@D)/bin/python -m pip install --quiet --editable .
	touch $@

.venv/lint: .venv/installed
	.venv/bin/python -m pip install --quiet --group lint
	touch $@

# Only picamera2's signatures are tested, and what it depends on builds only on a Pi.
.venv/test: .venv/installed
	.venv/bin/python -m pip install --quiet --group test
	.venv/bin/python -m pip install --quiet --no-deps picamera2
	touch $@

.venv-tools/test .venv-tools/compare .venv-tools/train .venv-tools/export: .venv-tools/installed
	$(TOOLS) pip install --quiet --group $(@F)
	touch $@

# TrackEval and trackers ask for OpenCV's desktop build, which needs libGL and overwrites ours.
.venv-tools/measure: .venv-tools/installed
	$(TOOLS) pip install --quiet --group measure
	$(TOOLS) pip uninstall --quiet --yes opencv-python
	$(TOOLS) pip install --quiet --force-reinstall --no-deps opencv-python-headless
	touch $@
