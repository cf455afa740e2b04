#!/usr/bin/env bash
# Times rendercaps beside its peers: benches/peers.sh [probe|fake|fleet|bench]...
#
# Needs hyperfine, clinfo, vulkaninfo, clpeak and jq, and nvidia-smi where there is an NVIDIA GPU.
# It builds the release binary, unless RENDERCAPS names one with an examples folder beside it.
set -euo pipefail
cd "$(dirname "$0")/.."
if [ -z "${RENDERCAPS:-}" ]; then
    cargo build --quiet --release --bin rendercaps --example test-host --example floor
    RENDERCAPS=$PWD/target/release/rendercaps
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export RENDERCAPS_CACHE_DIR=$work/cache
ln -s "$RENDERCAPS" "$work/rendercaps"
PATH=$work:$(dirname "$RENDERCAPS")/examples:$PATH

# An NVIDIA driver is still tearing down the last run for a while after it has ended.
has_nvidia() { command -v nvidia-smi >/dev/null; }
if has_nvidia; then pace=(--runs 12 --prepare 'sleep 0.4'); else pace=(--runs 40 --prepare 'sleep 0.05'); fi

compare() {
    hyperfine --shell=none --style=none --ignore-failure --export-csv "$work/times.csv" "$@" 2>/dev/null
    awk -F, 'NR > 1 { name = substr($0, 1, 52); sub(/,[0-9]+\.[0-9]+.*/, "", name)
        printf "  %-54s median %9.1f ms   mean %9.1f ms\n", name, $(NF - 4) * 1000, $(NF - 6) * 1000 }' "$work/times.csv"
}

peak_memory() { /usr/bin/time -f "  peak memory of $1: %M kB" "${@:2}" >/dev/null; }

probe() {
    echo "This machine's drivers"
    rendercaps select >/dev/null
    rendercaps report --format json -o "$work/now.json"
    local peers=(clinfo 'clinfo -l' vulkaninfo 'floor opencl')
    if has_nvidia; then peers+=("sh -c 'clinfo; nvidia-smi -q; vulkaninfo'" 'floor cuda'); fi
    compare --warmup 2 "${pace[@]}" 'rendercaps report' 'rendercaps report --backend cuda --backend opencl' \
        'rendercaps report --backend vulkan' 'rendercaps list' 'rendercaps doctor --quick' 'rendercaps doctor' \
        'rendercaps select' "rendercaps diff $work/now.json" "${peers[@]}"
    if [ -x /usr/bin/time ]; then peak_memory 'the report' rendercaps report; fi
}

fake() {
    for devices in 1 256; do
        echo "An instant fake driver with $devices devices"
        local vendors
        vendors=$(test-host fake-machine "$devices")
        OCL_ICD_VENDORS=$vendors OCL_ICD_FILENAMES='' compare --warmup 2 --runs 30 \
            'rendercaps report --backend opencl' 'rendercaps report --backend opencl --format json' \
            'rendercaps report --backend opencl --format markdown' 'rendercaps list --backend opencl' \
            'rendercaps doctor --quick --backend opencl' clinfo 'clinfo --json' 'clinfo -l'
        rm -rf "$(dirname "$vendors")"
    done
}

fleet() {
    local filter='.devices[].online[] | select(.CL_DEVICE_GLOBAL_MEM_SIZE >= 6442450944
        and .CL_DEVICE_IMAGE_SUPPORT and (.CL_DEVICE_EXTENSIONS | contains("cl_khr_fp64")))
        | [input_filename, .CL_DEVICE_NAME] | @tsv'
    echo "$filter" >"$work/filter.jq"
    local sample
    sample=$(cat tests/data/h100/clinfo.json)
    for count in 1000 10000; do
        echo "$count files of clinfo --json"
        mkdir "$work/$count"
        (
            cd "$work/$count"
            for ((number = 0; number < count; number++)); do echo "$sample" >"$number"; done
            local list=(rendercaps list --require 'memory>=6GiB,fp64,images' --from *)
            compare --warmup 1 --runs 3 -n 'rendercaps list' "${list[*]}" -n jq "jq -r -f $work/filter.jq $(echo *)"
            peak_memory 'the table' "${list[@]}"
            peak_memory JSON "${list[@]}" --format json
        )
    done
}

bench() {
    local wanted=portable ids platform
    if has_nvidia; then wanted=cuda; fi
    ids=$(rendercaps list --all --format json | jq -r '.devices[].id' | grep -E "$wanted|^vulkan")
    platform=$(clinfo -l | grep -iE "^Platform.*$wanted" | grep -oE '[0-9]+' | head -1)
    local clpeak="clpeak -p $platform -d 0 --compute-sp --compute-dp --global-bandwidth"
    rendercaps bench
    $clpeak

    local commands=()
    for id in $ids; do commands+=("rendercaps bench --device $id"); done
    echo "With the drivers' kernel caches off"
    POCL_KERNEL_CACHE=0 CUDA_CACHE_DISABLE=1 compare --runs 3 "${commands[@]}" "$clpeak"
    echo 'With them on'
    compare --runs 3 "${commands[@]}" "$clpeak"
}

if [ $# -eq 0 ]; then set -- probe fake fleet bench; fi
for part in "$@"; do
    case $part in
        probe | fake | fleet | bench) "$part" ;;
        *) echo "usage: $0 [probe|fake|fleet|bench]..." >&2 && exit 2 ;;
    esac
done
