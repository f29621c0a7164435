#!/usr/bin/env bash
# Runs a command beside a one-node Slurm cluster of its own. Needs root.
#
# The cluster lives in private namespaces. Its network has only loopback, its mounts hide the
# machine's /etc/slurm without touching it, and all its processes end when the command does.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    [ "$(id -u)" = 0 ] || { echo "$0 needs root, for its namespaces" >&2; exit 2; }
    for program in slurmctld slurmd sbatch munged mungekey ip unshare; do
        command -v "$program" > /dev/null ||
            { echo "$program is missing: install slurm-wlm, munge and iproute2" >&2; exit 2; }
    done
    state=$(mktemp -d /tmp/slurm.XXXXXX)
    trap 'rm -rf "$state"' EXIT
    unshare --net --mount --uts --pid --fork --kill-child --mount-proc \
        "$BASH" "$0" --inside "$state" "$@"
    exit
fi

[ $$ = 1 ] || { echo "--inside is for this script's own use" >&2; exit 2; }
state=$2
shift 2
unset "${!SLURM_@}" "${!SBATCH_@}"
chmod 755 "$state"
mkdir "$state"/{etc,controller,node}

hostname localhost
ip link set lo up
# Slurm resolves no name unless some interface has an address other than 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

echo CgroupPlugin=cgroup/v1 > "$state/etc/cgroup.conf"
cat > "$state/etc/slurm.conf" << END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
KillWait=2
MinJobAge=3600
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=32000
PartitionName=test Nodes=ALL Default=YES MaxTime=INFINITE State=UP
END
mount --bind "$state/etc" /etc/slurm

mungekey --create --keyfile "$state/munge.key"
munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --log-file "$state/munge.log" --seed-file "$state/munge.seed"
slurmctld
slurmd -N localhost

status=1
for _ in $(seq 120); do
    if [ "$(sinfo --noheader --format %T 2> /dev/null)" = idle ]; then
        "$@" && exit 0 || status=$?
        break
    fi
    sleep 0.5
done
tail -n 20 "$state"/*.log >&2
exit "$status"
