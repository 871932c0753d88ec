# `make demo` and `make test` install and start all that they need.
PYTHON ?= python3
VENV := $(CURDIR)/.venv
READY := $(VENV)/.ready

export PATH := $(VENV)/bin:$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/playbooks/collections
export PYTHONPATH := $(CURDIR)/tests:$(CURDIR)/playbooks/collections
export MOLECULE_GLOB := molecule/*/molecule.yml

SEED ?= 1
EVENTS ?= 20400

# Shows a command's output only if it fails.
quietly = { mkdir -p .cache; $(1) >.cache/lab.log 2>&1 || { cat .cache/lab.log; false; }; }

# Runs a command on a scenario's lab, and takes the lab down whatever happens.
on_lab = trap '$(call quietly,molecule destroy -s $(1))' EXIT; trap 'exit 130' INT TERM; \
	echo "==> Starting the lab"; $(call quietly,molecule destroy -s $(1)) && $(call quietly,molecule converge -s $(1)) && $(2)

# Molecule's output ends with its clean-up, so what failed is said again after it.
scenario = rm -f .cache/failures.txt; molecule test -s $(1) || { cat .cache/failures.txt; exit 1; }

# A suite with no command here is a scenario.
SUITES := lint unit controller switch default rollout features tunnels demo
PASSED := .cache/passed
suite_lint = $(MAKE) --no-print-directory lint
suite_unit = $(MAKE) --no-print-directory unit
suite_controller = pytest --durations=5 tests/controller
suite_switch = pytest --durations=5 --numprocesses=2 --dist=loadfile tests/switch
suite_demo = $(MAKE) --no-print-directory demo

.PHONY: command mutants test-awx generate demo test test-all test-rest lint unit lab bench soak
.NOTPARALLEL:

# Needs nothing but Python.
command:
	@$(PYTHON) -B -m plugins.module_utils._command.program dist/neutron-ovs

demo: lab
	@$(call on_lab,default,python -u -m lab.demo)

# What needs no container runs while the image is built.
test: $(READY)
	@set -e; export PYTEST_ADDOPTS="-m 'not slow'"; mkdir -p .cache; \
	python -m lab >.cache/lab.log 2>&1 & lab=$$!; trap 'kill $$lab 2>/dev/null || true' EXIT; \
	$(suite_lint); $(suite_unit); $(suite_controller); \
	wait $$lab || { cat .cache/lab.log; exit 1; }; trap - EXIT; \
	$(suite_switch); $(call scenario,default)

test-all:
	@rm -rf $(PASSED)
	@$(MAKE) --no-print-directory test-rest

# Goes on from the suite at which `test-all` stopped.
test-rest: $(addprefix $(PASSED)/,$(SUITES))
	@cat $^

$(PASSED)/%: | lab
	@echo "==> The suite $*"
	@$(or $(suite_$*),$(call scenario,$*))
	@mkdir -p $(PASSED); echo "$* passed at $$(git describe --always --dirty), $$(date '+%F %T')" >$@

test-awx: lab
	pytest --durations=5 tests/awx

lint: $(READY)
	ruff check .
	ruff format --check .
	mypy
	ansible-lint --offline

unit: $(READY)
	pytest --numprocesses=2

mutants: $(READY)
	python -m mutants

generate: $(READY)
	python -m generate

bench: lab
	@$(call on_lab,default,python -m bench one_host paths drift routers silence report watcher fleet why)

soak: lab
	python -m lab.soak $(SEED) $(EVENTS)

$(READY): requirements-dev.txt
	@echo "==> Installing the development tools into .venv"
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { sudo=$$([ $$(id -u) = 0 ] || echo sudo); \
		$$sudo apt-get update; $$sudo apt-get install -y python3-venv; }
	@$(PYTHON) -m venv $(VENV)
	@$(call quietly,$(VENV)/bin/pip install --no-compile -r requirements-dev.txt)
	@touch $@

lab: $(READY)
	@echo "==> Building the lab's image, which takes up to 10 minutes the first time. The log is .cache/lab.log"
	@$(call quietly,python -m lab)
