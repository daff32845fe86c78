# scripts/ros-env sets up whatever is missing: see docs/contributing.md.
RUN := scripts/ros-env

.PHONY: demo test lint format clean

demo:
	$(RUN) python -m segtrack_ros.tools.demo_player --out out/demo

test: lint
	$(RUN) pytest $(PYTEST_ARGS)

lint:
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy

format:
	$(RUN) ruff check --fix-only
	$(RUN) ruff format

clean:
	rm -rf .env
