# `make demo` and `make test` install and start all that they need.
PYTHON ?= python3
VENV := $(CURDIR)/.venv
READY := $(VENV)/.ready

export PATH := $(VENV)/bin:$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/playbooks/collections
export PYTHONPATH := $(CURDIR)/tests:$(CURDIR)/playbooks/collections
export MOLECULE_GLOB := molecule/*/molecule.yml

.PHONY: demo test test-all lint unit switch lab

$(READY): requirements-dev.txt
	@echo "==> Installing the development tools into .venv"
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { sudo=$$([ $$(id -u) = 0 ] || echo sudo); \
		$$sudo apt-get update; $$sudo apt-get install -y python3-venv; }
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --no-compile -r requirements-dev.txt
	@touch $@

lab: $(READY)
	@python -m lab
