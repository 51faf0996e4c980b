ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
PIP := $(BIN)/pip.exe
else
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip
endif
INSTALLED := .venv/.installed
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --prefer-binary --constraint constraints.txt --editable

.PHONY: setup demo serve gpu test lint

setup: $(INSTALLED)

demo: | $(PIP)
	$(INSTALL) .
	$(BIN)/tkgqa demo
	@echo "To put tkgqa on your path: source $(BIN)/activate"

# The page, with a library for the files that are dropped on it.
LIBRARY ?= ~/.tkgqa/library
serve: | $(PIP)
	$(INSTALL) .
	$(BIN)/tkgqa serve --library "$(LIBRARY)"

# The development constraints pin a torch that vLLM may not accept, so they are left out here.
# faiss-cpu and faiss-gpu install the same module, so both go before one comes back.
gpu: | $(PIP)
	@nvidia-smi -L || { echo "make gpu needs an NVIDIA GPU and its driver. Without one, use make setup."; exit 1; }
	$(BIN)/pip install --editable '.[train,vllm]'
	$(BIN)/pip uninstall --yes faiss-cpu faiss-gpu
	$(BIN)/pip install faiss-gpu
	$(BIN)/python -m training.gpu_check

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml constraints.txt | $(PIP)
	$(INSTALL) '.[dev]'
	touch $@

$(PIP):
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("tkgqa needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
