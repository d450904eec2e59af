# shellcheck shell=bash
# What the scripts in this folder share. They source it from the repository's root.

target=${CARGO_TARGET_DIR:-target}
venv=$target/ci-venv

# Installs Python packages into a virtual environment that is kept with the build output.
pip_install() {
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

need_shared() {
    if [[ ! -d ../shared/journeys ]]; then
        echo "These checks need the folder 'shared' beside the repository." >&2
        exit 1
    fi
}
