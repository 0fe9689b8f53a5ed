# shellcheck shell=bash
# What firmware/demo and the scripts in tests share. Each function that installs something is quick
# when nothing is missing.

# What marble prints for the boards in firmware/examples.txt.
# shellcheck disable=SC2034
example_answers=$'1\n-1\n2\n10\n-1'

say() { printf '\n==> %s\n' "$*" >&2; }

give_up() {
    printf 'error: %s\n' "$*" >&2
    exit 3
}

command -v cargo >/dev/null || give_up "Rust is not installed; get it with rustup"

# need_program PROGRAM DEBIAN_PACKAGE HOMEBREW_PACKAGE
# Installs the package unless PROGRAM is on the path. It uses sudo only if that needs no password,
# and otherwise exits with the command to run.
need_program() {
    command -v "$1" >/dev/null && return
    if command -v apt-get >/dev/null; then
        local root=(env)
        if [ "$(id -u)" != 0 ]; then
            sudo -n true 2>/dev/null || give_up "$1 is missing; run: sudo apt-get install $2"
            root=(sudo env)
        fi
        say "Installing $2"
        # The update fails if any one source is unreachable, but the package may still be available.
        "${root[@]}" apt-get update -qq >&2 || true
        "${root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$2" \
            >/dev/null || give_up "$1 is missing; run: sudo apt-get install $2"
    elif command -v brew >/dev/null; then
        say "Installing $3"
        brew install "$3" >&2
    else
        give_up "$1 is missing; install your system's $3 package"
    fi
}

need_qemu() { need_program qemu-system-arm qemu-system-arm qemu; }

has_target() { compgen -G "$(rustc --print target-libdir --target "$1")/libcore-*.rlib" >/dev/null; }

# Adds a Rust target with rustup. If that fails, this returns an error status and does not exit.
add_target() {
    has_target "$1" && return
    say "Installing the Rust target $1"
    rustup target add "$1" >&2
}

# Installs a bare-metal Rust target, from source if rustup can't add it, or exits.
need_bare_target() {
    add_target "$1" || build_target "$1"
    has_target "$1" || give_up "the Rust target $1 is missing; run: rustup target add $1"
}

# Builds `core` for a bare-metal target from conda-forge's copy of its source, and puts it in the
# sysroot. It does nothing unless micromamba is installed and the sysroot is writable.
build_target() (
    command -v micromamba >/dev/null && [ -w "$(rustc --print sysroot)" ] || return 0
    say "rustup could not add $1; building it from source"
    libraries=$(rustc --print target-libdir --target "$1")
    version=$(rustc --version | cut -d' ' -f2)
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"

    micromamba create --quiet --yes --prefix "$scratch/source" --channel conda-forge "rust-src=$version" >&2
    cargo new --quiet --vcs none --lib seed
    echo '#![no_std]' >seed/src/lib.rs
    RUSTC_BOOTSTRAP=1 RUSTFLAGS='-Zforce-unstable-if-unmarked -Cembed-bitcode=yes' \
        __CARGO_TESTS_ONLY_SRC_ROOT=$scratch/source/lib/rustlib/src/rust/library \
        cargo build --quiet --release --manifest-path seed/Cargo.toml --target "$1" --target-dir out \
        -Zbuild-std=core -Zbuild-std-features=compiler-builtins-mem
    mkdir -p "$libraries"
    cp "out/$1"/release/deps/lib{core,compiler_builtins}-*.{rlib,rmeta} "$libraries"
)

# commit_working_tree CHECKOUT FOLDER
# Makes FOLDER a repository whose one commit is CHECKOUT as it is now, with any uncommitted work.
commit_working_tree() {
    mkdir "$2"
    git -C "$1" ls-files --cached --others --exclude-standard |
        while read -r file; do [ ! -e "$1/$file" ] || echo "$file"; done |
        tar -C "$1" -cf - -T - | tar -C "$2" -xf -
    git -C "$2" init --quiet
    git -C "$2" add --all
    git -C "$2" -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false \
        commit --quiet --message test
}
