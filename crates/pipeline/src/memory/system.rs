//! How much more memory this process can take.
//!
//! `sysinfo` knows the machine's. It reads only the topmost cgroup, though a job scheduler or
//! systemd puts the limit on a nested one, and it knows no `ulimit`. So Linux's own files are read
//! for those; elsewhere they do not exist.

use std::path::Path;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The least that any limit leaves. A `stated` limit on the whole process replaces what the machine
/// and its cgroups say.
pub(crate) fn available(stated: Option<u64>) -> u64 {
    let root = Path::new("/");
    let free = match stated {
        Some(limit) => [Some(limit.saturating_sub(resident().unwrap_or(0))), None],
        None => [machine(), cgroups(root)],
    };
    free.into_iter().chain([address_space(root)]).flatten().min().unwrap_or(u64::MAX)
}

fn machine() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory();
    // On macOS, `available_memory` takes compressed pages off twice, and is near 0 on a busy Mac.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    // Zero means that the platform does not tell.
    Some(system.available_memory().max(unused)).filter(|&free| free > 0)
}

fn resident() -> Option<u64> {
    let own = sysinfo::get_current_pid().ok()?;
    let mut system = System::new();
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    Some(system.process(own)?.memory())
}

/// The number after `key` at the start of a line. "max" and "unlimited" give none.
fn number(file: &Path, key: &str) -> Option<u64> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok())
}

/// What `ulimit -v` and `ulimit -d` leave.
fn address_space(root: &Path) -> Option<u64> {
    let left = |(limit, used)| {
        let limit = number(&root.join("proc/self/limits"), limit)?;
        Some(limit.saturating_sub(1024 * number(&root.join("proc/self/status"), used)?))
    };
    [("Max address space", "VmSize:"), ("Max data size", "VmData:")]
        .into_iter()
        .filter_map(left)
        .min()
}

/// What the process's own cgroup and all above it leave. The page cache does not count as used,
/// because it gives way.
fn cgroups(root: &Path) -> Option<u64> {
    let left = |line: &str| {
        let (controllers, own) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, limit, used) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max", "anon "),
            "memory" => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "),
            _ => return None,
        };
        let groups = Path::new(own).ancestors().map(|group| root.join(mount).join(group));
        let left = groups.filter_map(|group| {
            let limit = number(&group.join(limit), "")?;
            Some(limit.saturating_sub(number(&group.join("memory.stat"), used).unwrap_or(0)))
        });
        left.min()
    };
    std::fs::read_to_string(root.join("proc/self/cgroup")).ok()?.lines().filter_map(left).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        }
        root
    }

    #[test]
    fn the_tightest_cgroup_above_the_process_counts() {
        let second = root_with(&[
            ("proc/self/cgroup", "0::/slurm/job_7/step_0\n"),
            ("sys/fs/cgroup/slurm/memory.max", "9000\n"),
            ("sys/fs/cgroup/slurm/job_7/memory.max", "4000\n"),
            ("sys/fs/cgroup/slurm/job_7/memory.stat", "anon_thp 1\nanon 500\nfile 3000\n"),
            ("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n"),
            ("sys/fs/cgroup/slurm/job_8/memory.max", "1\n"),
        ]);
        assert_eq!(cgroups(second.path()), Some(3500));
        // A container sees its own group at the top, under the host's name for it.
        let first = root_with(&[
            ("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n"),
            ("sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss_huge 2\ntotal_rss 300\n"),
        ]);
        assert_eq!(cgroups(first.path()), Some(1700));
        assert_eq!(cgroups(root_with(&[]).path()), None);
    }

    #[test]
    fn the_soft_limit_on_address_space_counts() {
        let limits =
            "Max data size  unlimited  unlimited  bytes\nMax address space  9000  unlimited  bytes";
        let status = "VmPeak:\t 7 kB\nVmSize:\t 4 kB\nVmData:\t 2 kB\n";
        let root = root_with(&[("proc/self/limits", limits), ("proc/self/status", status)]);
        assert_eq!(address_space(root.path()), Some(9000 - 4096));
    }
}
