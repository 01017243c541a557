BIN := .venv/bin

.PHONY: demo test lint install

demo:
	@sh scripts/install.sh run
	$(BIN)/darner demo

install:
	@sh scripts/install.sh run

test:
	@sh scripts/install.sh dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n 3 --dist worksteal

lint:
	@sh scripts/install.sh dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
