#!/usr/bin/env bash
# Installs the programs that the end-to-end tests and the benchmark run, and links them into .tools/bin.
# Each argument (such as kubernetes-server=1.29) adds another version, in .tools/conda/<name>-<version>/bin only.
set -euo pipefail

# <conda-forge package>=<version>, then the programs to link.
conda_packages=(
  'etcd=3.4.16 etcd'
  'kubernetes-server=1.34.3 kube-apiserver kube-controller-manager'
  'kubernetes-client=1.34.3 kubectl'
  'kustomize=5.8.1 kustomize'
  'kubernetes-helm=4.2.0 helm'
  'flux=2.8 flux'
  'argocd-cli=3.4 argocd'
  'redis-server=8 redis-server'
  'cosign=3.0.4 cosign'
  'prometheus=2.34 prometheus'
  'actionlint=1.7.12 actionlint'
  'time=1.9 time'
)

# <Debian package>, then the programs to link. They are installed only when they are not on PATH.
debian_packages=(
  'openssh-client ssh ssh-keygen'
  'openssh-server sshd'
  'docker-registry docker-registry'
  'chromium chromium'
)

cd "$(dirname "$0")/.."
mkdir -p .tools/bin .tools/conda
cd -P .tools

fail() {
  echo "install-tools: $1" >&2
  exit 1
}

# A prefix for each version, so that adding or bumping one never disturbs a program that is running.
install_conda() {
  local prefix="$PWD/conda/${1/=/-}"
  [[ -e "$prefix/.complete" ]] && return
  command -v micromamba >/dev/null ||
    fail "micromamba is needed to install $1 from conda-forge. Install micromamba, put it on PATH and run this again."
  echo "install-tools: installing $1" >&2
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1" >&2
  touch "$prefix/.complete"
}

# Debian starts a server as it installs it, and enables it for the next boot. The tests start their own, so neither is wanted.
install_debian() (
  local as_root=() policy=/usr/sbin/policy-rc.d unit
  command -v apt-get >/dev/null || fail "install $1 with your system's package manager and run this again."
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  echo "install-tools: installing $1" >&2
  if [[ -e $policy ]]; then
    grep -q '^exit 101' $policy || fail "$policy may let $1 start a service. Install $1 yourself and run this again."
  else
    trap '"${as_root[@]}" rm -f $policy' EXIT
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin $policy
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$1" >&2
  for unit in $(dpkg --listfiles "$1" | grep -E '/systemd/system/[^/@]+\.(service|socket)$'); do
    "${as_root[@]}" env DPKG_MAINTSCRIPT_PACKAGE="$1" deb-systemd-helper disable "${unit##*/}"
  done
)

link() {
  [[ "$(readlink "bin/$2")" == "$1" ]] || ln -sfn "$1" "bin/$2"
  [[ -x "bin/$2" ]] || fail "$1 is missing: check the list of programs in scripts/install-tools.sh."
}

for entry in "${conda_packages[@]}"; do
  read -r package programs <<<"$entry"
  install_conda "$package"
  for program in $programs; do link "../conda/${package/=/-}/bin/$program" "$program"; done
done

for entry in ${debian_packages[@]+"${debian_packages[@]}"}; do
  read -r package programs <<<"$entry"
  for program in $programs; do
    [[ -x "bin/$program" ]] && continue
    PATH="$PATH:/usr/sbin" command -v "$program" >/dev/null || install_debian "$package"
    link "$(PATH="$PATH:/usr/sbin" command -v "$program")" "$program"
  done
done

# A library, with which the tests give sshd the pod's passwd file in place of this machine's accounts.
compgen -G '/usr/lib*/*/libnss_wrapper.so' >/dev/null || install_debian libnss-wrapper

for package in "$@"; do
  [[ "$package" =~ ^[a-z0-9-]+=[0-9][0-9.]*$ ]] || fail "expected <package>=<version>, found '$package'."
  install_conda "$package"
done
