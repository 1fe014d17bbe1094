# Waits until its input closes, which happens however sitegauge ends, then stops the server whose group is $1.
read -r _
# Descendants may have moved to groups of their own.
groups=$(ps -A -o pid= -o ppid= -o pgid= | awk -v root="$1" '
  { parent[$1] = $2; group[$1] = $3 }
  END {
    for (pid in parent)
      for (at = pid; at > 1 && steps[pid]++ < 100; at = parent[at])
        if (group[at] == root) { found[group[pid]] = 1; break }
    for (id in found) if (id != root) print id
  }')
signal() {
  reached=1
  for group in $server $groups; do kill "-$1" "-$group" && reached=0; done
  return $reached
}
server=$1
signal TERM
for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
  signal 0 || exit 0
  sleep 0.05
done
signal KILL
