PYTHON ?= python3
RUN := scripts/with-env
PIP := .venv/bin/python -m pip install --quiet

# A sourced ROS 2 brings its own rclpy, NumPy and OpenCV, which stay as they are.
ifneq ($(wildcard $(addsuffix /share/rclpy,$(subst :, ,$(AMENT_PREFIX_PATH)))),)
VENV_FLAGS := --system-site-packages
PACKAGES := --no-deps onnxruntime
else
PACKAGES := -r requirements/runtime.txt -r requirements/ros-runtime.txt -r requirements/ros-build.txt opencv-python-headless
endif

.PHONY: build demo test lint clean

build: .venv/.runtime
	$(RUN) .venv/bin/python -m colcon build --paths . --symlink-install \
		--cmake-args -DCMAKE_BUILD_TYPE=Release -DPython3_EXECUTABLE="$(CURDIR)/.venv/bin/python" -Wno-dev

demo: build
	$(RUN) python examples/demo.py demo.png

test: lint
	$(RUN) python -m pytest --numprocesses 2

lint: .venv/.test build
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

clean:
	rm -rf .venv build install log

.venv/.runtime: requirements/runtime.txt requirements/ros-runtime.txt requirements/ros-build.txt
	$(PYTHON) -m venv $(VENV_FLAGS) .venv
	touch .venv/COLCON_IGNORE
	$(PIP) colcon-core colcon-ros colcon-bash colcon-output
	$(PIP) $(PACKAGES)
	touch $@

.venv/.test: .venv/.runtime requirements/test.txt requirements/train.txt
	$(PIP) -r requirements/test.txt
	touch $@
