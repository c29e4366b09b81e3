# shellcheck shell=bash
# Finds or installs what a build needs. Sourced from the top of the checkout.

# shellcheck disable=SC2034 # for whoever sources this
LINTER_PACKAGES=(g++ make cmake pkg-config libyaml-dev libyaml-cpp-dev nlohmann-json3-dev libre2-dev libcli11-dev libfmt-dev
  libsimdjson-dev libjemalloc-dev libabsl-dev libutfcpp-dev libxxhash-dev)

# Lets checkouts in different folders share compiled objects.
export CCACHE_BASEDIR=$PWD

say() { printf 'podberth: %s\n' "$*" >&2; }

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

need_debian() {
  if ! has_apt; then
    say "there is no apt here, so install the equivalents of these Debian packages yourself: $*"
    return 0
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if (($(id -u) != 0)); then
    if ! command -v sudo >/dev/null || ! { [[ -t 0 ]] || sudo -n true 2>/dev/null; }; then
      say "installing needs root, and sudo is not to be had. As root, run: apt-get install ${missing[*]}"
      return 1
    fi
    as_root=(sudo)
  fi
  say "installing from Debian: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_unpacked PROGRAM PACKAGE: for a package that would start a service if it were installed.
need_unpacked() {
  local prefix=$PWD/.deps/$2
  export PATH=$PATH:$prefix/usr/bin
  command -v "$1" >/dev/null && return 0
  say "unpacking Debian's $2 into .deps, for $1"
  mkdir -p "$prefix"
  (cd "$prefix" && apt-get download -qq -o APT::Sandbox::User=root "$2" && dpkg-deb --extract "$2"_*.deb . && rm "$2"_*.deb) || {
    say "that failed. Run apt-get update, or put $1 on PATH"
    return 1
  }
}

# need_conda NAME [OPTION...] PACKAGE...: installs into .deps/NAME, and again whenever the list changes.
need_conda() {
  local prefix=$PWD/.deps/$1 client names
  shift
  names=${*#--no-deps}
  [[ -f $prefix/.installed && $(<"$prefix/.installed") == "$*" ]] && return 0
  client=$(command -v micromamba || command -v mamba || command -v conda) || {
    say "these come from conda-forge, and none of micromamba, mamba and conda is on PATH: ${names# }"
    return 1
  }
  say "installing from conda-forge into .deps: ${names# }"
  rm -rf "$prefix"
  "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null &&
    echo "$*" >"$prefix/.installed"
}
