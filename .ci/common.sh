# shellcheck shell=bash
# What the scripts in this folder share. They source it from the repository's root.

target=${CARGO_TARGET_DIR:-target}
venv=$target/ci-venv

# Installs Python packages into a virtual environment that is kept with the build output.
pip_install() {
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
}

need_shared() {
    if [[ ! -d ../shared/journeys ]]; then
        echo "These checks need the folder 'shared' beside the repository." >&2
        exit 1
    fi
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@"
}

apt_update() {
    [[ -n ${apt_is_updated:-} ]] || apt_get update
    apt_is_updated=yes
}

# Usage: apt_install COMMAND PACKAGE    Installs it if the command is missing, and starts no service.
apt_install() {
    ! command -v "$1" >/dev/null || return 0
    apt_update
    (
        policy=/usr/sbin/policy-rc.d
        if [[ ! -e $policy ]]; then
            trap 'as_root rm -f "$policy"' EXIT
            printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy"
        fi
        apt_get install --yes --no-install-recommends "$2" >/dev/null
    )
}

# Usage: apt_unpack COMMAND PACKAGE    The same for a server that would be set to start with the
# machine: it is only unpacked, with the build output, and put on the PATH.
apt_unpack() {
    local root
    root=$(realpath -m "$target/ci-packages")
    PATH=$PATH:$root/usr/bin
    ! command -v "$1" >/dev/null || return 0
    apt_update
    mkdir -p "$root"
    (cd "$root" && apt-get -qq download "$2" && dpkg --extract "$2"_*.deb . && rm "$2"_*.deb)
}
