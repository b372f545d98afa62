# Every target makes its own conda-forge environment under build/, unless PYTHON names a Python that has QGIS.
QGIS ?= 3.44
CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))
ENVIRONMENT := $(CURDIR)/build/qgis-$(QGIS)

ifdef PYTHON
READY :=
RUN := $(PYTHON)
else
READY := $(ENVIRONMENT)/.ready
RUN := $(CONDA) run -p "$(ENVIRONMENT)" python
endif

.PHONY: test lint demo bench

test: $(READY)
	$(RUN) -m pytest -q $(TESTS)

# Mypy takes the package's name from its folder, and a checkout may be called anything.
lint: $(READY)
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	folder=$$(mktemp -d) && ln -s "$(CURDIR)" "$$folder/ecogauge" && cd "$$folder" && \
	$(RUN) -m mypy --config-file ecogauge/pyproject.toml --cache-dir "$(CURDIR)/.mypy_cache" -p ecogauge; \
	status=$$?; rm -r "$$folder"; exit $$status

bench: $(READY)
	$(RUN) benchmarks/run.py $(ONLY)

$(ENVIRONMENT)/.ready: environments/qgis-$(QGIS).txt environments/pip.txt
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda, or set PYTHON to a Python that has QGIS."; exit 1; }
	rm -rf "$(ENVIRONMENT)"
	$(CONDA) create --yes --quiet -p "$(ENVIRONMENT)" --override-channels -c conda-forge --file $<
	$(RUN) -m pip install --quiet --no-deps -r environments/pip.txt
	touch "$@"
