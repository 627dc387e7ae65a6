# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Real servers, their loads and their faults, in a guest. Sourced after lab.sh.
#
# A server runs on CPU 1 in the cgroup "server", and its load on CPU 2. Each NAME_load function
# prints how many requests were answered in a second.
SERVERS=/run/servers
DISKS=/sys/kernel/config/nullb
LIBRARIES=$SERVERS/usr/lib/x86_64-linux-gnu
export PATH=$PATH:$SERVERS/usr/bin:$SERVERS/usr/sbin:$SERVERS/usr/lib/postgresql/15/bin
export PGHOST=127.0.0.1 PGUSER=postgres PGSSLMODE=disable PGGSSENCMODE=disable

# make_disk NAME NANOSECONDS: /run/NAME, on a disk that takes so long over each request.
make_disk() {
	mkdir "$DISKS/$1" "/run/$1"
	echo 32 >"$DISKS/$1/size"
	echo 1 >"$DISKS/$1/memory_backed"
	echo $(($2 ? 2 : 0)) >"$DISKS/$1/irqmode"
	echo "$2" >"$DISKS/$1/completion_nsec"
	echo 1 >"$DISKS/$1/power"
	mkfs.ext4 -q -b 4096 -N 64 -O ^has_journal "/dev/$1"
	mount "/dev/$1" "/run/$1"
	chmod 777 "/run/$1"
}

# mount_servers ROOT
mount_servers() {
	mkdir "$SERVERS"
	mount --bind "$1" "$SERVERS"
}

unmount_servers() {
	umount "$SERVERS"
	rmdir "$SERVERS"
}

# set_up ROOT DRIVER...
set_up() {
	mount_servers "$1"
	for driver in "${@:2}"; do insmod "$driver"; done
	mount -t configfs configfs "${DISKS%/*}"
	make_disk fast 0
	make_disk slow 40000000
}

tear_down() {
	unmount_servers
	umount /run/fast /run/slow
	rmdir /run/fast /run/slow "$DISKS"/{fast,slow}
	umount "${DISKS%/*}"
	rmmod ext4 jbd2 mbcache crc16 null_blk configfs
}

# in_cgroup NAME COMMAND...: starts it there, on the server's CPU.
in_cgroup() {
	cgroups "$1"
	(
		echo "$BASHPID" >"$CG/$1/cgroup.procs"
		LD_LIBRARY_PATH=$LIBRARIES exec taskset -c 1 "${@:2}"
	) &
	disown
}

# end_cgroup NAME
end_cgroup() {
	echo 1 >"$CG/$1/cgroup.kill"
	while grep -q 'populated 1' "$CG/$1/cgroup.events"; do sleep 0.05; done
}

await() {
	for _ in {1..200}; do
		"$@" &>/dev/null && return
		sleep 0.1
	done
	"$@"
}

client() { LD_LIBRARY_PATH=$LIBRARIES taskset -c 2 "$@"; }

# profile NAME LOAD...: records the server in NAME.data, and the load's rate in NAME.rate.
profile() {
	start "$1.data" --off-cpu -F 99 -m 8M --cgroup server
	"${@:2}" >"$1.rate"
	finish
}

# beside_neighbour WEIGHT LOAD...: with a spinner on the server's CPU, under that cpu.weight.
beside_neighbour() {
	echo +cpu >"$CG/cgroup.subtree_control"
	cgroups batch
	echo "$1" >"$CG/batch/cpu.weight"
	in_cgroup batch sha256sum /dev/zero
	"${@:2}"
	end_cgroup batch
}

# start_postgres DISK [OPTION...]: with its write-ahead log there.
start_postgres() {
	if [ -e data ]; then
		pkill -INT -F data/postmaster.pid
		await test ! -e data/postmaster.pid
	else
		tar xf "$SERVERS/database.tar"
	fi
	mv "$(realpath data/pg_wal)" "/run/$1/pg_wal"
	ln -sfn "/run/$1/pg_wal" data/pg_wal
	in_cgroup server setpriv --reuid=65534 --regid=65534 --clear-groups \
		postgres -D data -h 127.0.0.1 -k '' -c shared_buffers=16MB -c max_connections=10 \
		-c autovacuum=off -c jit=off -c full_page_writes=off "${@:2}" 2>>log
	await client pg_isready
}

# postgres_load TRANSACTIONS
postgres_load() {
	client pgbench --no-vacuum --builtin simple-update --protocol prepared --client 3 \
		--transactions "$1" | sed -n 's/^tps = \([0-9.]*\) .*/\1/p'
}

# beside_session SQL LOAD...: with a session that has sent that, and then stays silent. It ends with
# the load, or two seconds after another session has begun to wait for a lock.
beside_session() {
	rm -f sent loaded
	client psql -qo /dev/null -c "$1" -c '\! : >sent
		until [ -e loaded ] || { pgrep -f "^postgres: .* waiting" >/dev/null && sleep 2; }; do
			sleep 0.5
		done' &
	await test -e sent
	"${@:2}"
	: >loaded
	wait $!
}

# start_redis DISK [OPTION...]: it syncs its append-only file there before it answers.
start_redis() {
	in_cgroup server redis-server --bind 127.0.0.1 --dir "/run/$1" --save '' \
		--appendonly yes --appendfsync always "${@:2}" >>log
	await client redis-cli ping
}

# redis_load REQUESTS
redis_load() {
	client redis-benchmark -c 4 -n "$1" -t incr --csv | awk -F'"' '$2 == "INCR" { print $4 }'
}

# start_nginx DISK: it reads the page from there for each request.
start_nginx() {
	head -c 32K /dev/urandom >"/run/$1/page"
	sync "/run/$1/page"
	cat >nginx.conf <<-CONF
	daemon off;
	pid nginx.pid;
	worker_processes 2;
	events {}
	http {
		access_log off;
		$(printf '%s_temp_path temp;' client_body proxy fastcgi uwsgi scgi)
		server { listen 127.0.0.1:80; root /run/$1; directio 4k; }
	}
	CONF
	in_cgroup server nginx -p "$PWD" -c nginx.conf -e log
	await bash -c ': </dev/tcp/127.0.0.1/80'
}

# nginx_load SECONDS
nginx_load() {
	client wrk --threads 1 --connections 4 --duration "$1" http://127.0.0.1/page |
		awk '/Non-2xx/ { exit 1 } /^Requests.sec/ { print $2 }'
}
