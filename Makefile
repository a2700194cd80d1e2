PYTHON ?= python3
# On Linux, plain pip fetches PyTorch with gigabytes of CUDA. For the small CPU build:
#   make run TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=

export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet -c constraints.txt

.PHONY: run test quick lint ui compare bench release

run: .venv/.train .git
	$(BIN)/dvc repro
	@echo; $(BIN)/python stages/summary.py
	@echo; $(BIN)/onoma predict Nakamura Kowalski Okafor Иванов --model data/model
	@echo; echo "The report is metrics/report.html. To compare runs in MLflow: make ui"

test: lint
	$(BIN)/pytest -n 2 --dist worksteal

quick: .venv/.dev
	$(BIN)/pytest -n 2 --dist worksteal -m "not slow"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

ui: .venv/.train
	$(BIN)/onoma ui

# make compare FAMILIES="mlp cnn rnn gru" DATA=data/raw/tutorial.csv
compare: .venv/.train .git
	$(BIN)/onoma compare $(FAMILIES) $(if $(value DATA),--data "$$DATA_PATH")
compare: export DATA_PATH := $(value DATA)
unexport DATA

# make bench ONLY="speed" runs some of its parts.
bench: .venv/.dev .git
	$(BIN)/dvc repro data/dvc.yaml:world
	$(BIN)/python benchmarks/run.py $(ONLY)

release: .venv/.train .git
	$(BIN)/dvc repro
	$(BIN)/python stages/release.py

$(BIN)/python:
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('onoma needs Python 3.11 or newer: make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv

.venv/.train .venv/.dev: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(if $(TORCH_INDEX),$(INSTALL) --no-deps --index-url $(TORCH_INDEX) torch)
	$(INSTALL) -e ".[$*]"
	@touch $@

# A zip download has no repository, and DVC's experiments need one with a commit.
.git:
	git init --quiet
	git config user.name >/dev/null || git config user.name onoma
	git config user.email >/dev/null || git config user.email onoma@localhost
	git add .
	git commit --quiet -m "Start from a download"
