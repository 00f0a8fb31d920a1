# Serves SSH until DEADLINE, in seconds since 1970.
set -eu

in_time() {
  [ "$(date +%s)" -lt "$DEADLINE" ]
}

# Open sessions outlive the listener, so its whole tree is ended.
end_tree() {
  kill -STOP "$1" 2>/dev/null || return 0
  for child in $(pgrep -P "$1"); do end_tree "$child"; done
  kill -KILL "$1" 2>/dev/null || true
}

trap 'exit 0' TERM INT

if ! in_time; then
  # Kubernetes restarts a container that exits. Idling spares it a crash loop until the entry is removed.
  echo 'The deadline has passed: not serving.'
  while :; do sleep 1; done
fi

# The key is kept across restarts of the container, and changes with the pod.
[ -f /var/lib/scratch/host_key ] || ssh-keygen -q -t ed25519 -N '' -f /var/lib/scratch/host_key
chmod 600 /var/lib/scratch/host_key
ssh-keygen -l -f /var/lib/scratch/host_key

# Alpine names its PAM build sshd.pam.
sshd=$(PATH="$PATH:/usr/sbin" && { command -v sshd || command -v sshd.pam; })
"$sshd" -D -e -f /etc/scratch/sshd_config &
server=$!
trap 'end_tree "$server"' EXIT

while in_time; do
  kill -0 "$server"
  sleep 1 || true
done
echo 'The deadline has come: stopping.'
