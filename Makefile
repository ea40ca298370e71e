# The short ways in. CMake and Ninja do the building; see CMakeLists.txt.
JOBS ?= $(shell nproc)

.PHONY: bench build deb demo demo-kafka test lint fuzz sanitize docs dependencies clean

build: build/build.ninja
	cmake --build build --parallel $(JOBS) --target weir

deb: build
	cpack --config build/CPackConfig.cmake

demo: build
	build/weir run configs/late-departures.yaml
	@echo "The ten worst hours, by mean delay in minutes:"
	@build/weir sql < configs/worst-hours.sql

demo-kafka: build
	scripts/demo-kafka

test: build/build.ninja
	cmake --build build --parallel $(JOBS)
	ctest --test-dir build --parallel $(JOBS) --output-on-failure --no-tests=error

# BENCH names some sections, or gives other options; see bench/README.md.
bench: build
	scripts/python bench/bench.py --prepare $(BENCH)
	scripts/python bench/bench.py --results build/bench.json --chart docs/benchmark.svg $(BENCH)

lint: build/build.ninja
	cmake --build build --parallel $(JOBS)
	scripts/lint

fuzz: build-address/build.ninja
	cmake --build build-address --parallel $(JOBS) --target weir_fuzz
	scripts/python scripts/fuzz.py build-address --jobs $(JOBS)

sanitize: build-address/build.ninja build-thread/build.ninja
	cmake --build build-address --parallel $(JOBS)
	scripts/sanitize build-address --parallel $(JOBS)
	cmake --build build-thread --parallel $(JOBS)
	scripts/sanitize build-thread --parallel $(JOBS) --label-regex 'unit|end_to_end|daemon|kafka|cluster'

docs: build
	build/weir functions --markdown > docs/functions.md

dependencies:
	@scripts/install-dependencies

build/build.ninja: | dependencies
	cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release

build-%/build.ninja: | dependencies
	@scripts/install-dependencies --sanitize
	cmake -S . -B build-$* -G Ninja -DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_CXX_COMPILER=clang++-16 -DWEIR_SANITIZE=$*

clean:
	rm -rf build build-address build-thread configs/checkpoints configs/out
