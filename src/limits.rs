//! What the system lets this process use: memory, processor time and the size of a file.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The processor time that a control group may use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quota {
    pub cores: f64,
    /// The same for all processes of the group, and not 0.
    pub group: u64,
}

/// The tightest quota above this process.
pub fn cpu_quota() -> Option<Quota> {
    quota_under(Path::new("/"))
}

/// The bytes that can be taken before the kernel kills a process, for want of memory or at a control group's limit.
pub fn free_memory() -> Option<usize> {
    memory_under(Path::new("/"))
}

/// Going past it raises a signal.
pub fn largest_file() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: a plain query into a local.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}

/// The folders of the process's control group and of those above it, in either version of the hierarchy.
/// A container has only the upper ones, which are then its own.
fn groups(root: &Path, controller: &str) -> Vec<PathBuf> {
    let memberships = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let folders = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let applies = controllers.is_empty() || controllers.split(',').any(|name| name == controller);
        let top = applies.then(|| root.join("sys/fs/cgroup").join(controllers))?;
        Some(
            Path::new(group.trim_start_matches('/'))
                .ancestors()
                .map(|path| top.join(path))
                .collect::<Vec<_>>(),
        )
    };
    memberships.lines().filter_map(folders).flatten().collect()
}

/// The numbers of a file, up to the first word that is none, such as "max" or "-1".
fn numbers(file: PathBuf) -> Vec<usize> {
    fs::read_to_string(file)
        .unwrap_or_default()
        .split_whitespace()
        .map_while(|word| word.parse().ok())
        .collect()
}

/// The number after `name` in a report with one on each line.
fn entry(report: &str, name: &str) -> Option<usize> {
    let mut lines = report.lines().map(str::split_whitespace);
    lines.find_map(|mut words| (words.next() == Some(name)).then(|| words.next()?.parse().ok())?)
}

fn quota_under(root: &Path) -> Option<Quota> {
    let quota = |group: PathBuf| {
        let given =
            ["cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"].map(|file| numbers(group.join(file)));
        let [time, period] = given.concat()[..] else { return None };
        Some(Quota { cores: time as f64 / period as f64, group: group.metadata().ok()?.ino() })
    };
    groups(root, "cpu").into_iter().filter_map(quota).min_by(|one, other| one.cores.total_cmp(&other.cores))
}

fn memory_under(root: &Path) -> Option<usize> {
    const VERSIONS: [[&str; 3]; 2] =
        [["memory.max", "memory.current", ""], ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_"]];
    let room = |group: &Path, [limit, usage, prefix]: [&str; 3]| {
        let (limit, usage) = (*numbers(group.join(limit)).first()?, *numbers(group.join(usage)).first()?);
        // The kernel drops cached files before it kills.
        let report = fs::read_to_string(group.join("memory.stat")).unwrap_or_default();
        let cached = ["active_file", "inactive_file"].map(|name| entry(&report, &format!("{prefix}{name}")));
        Some(limit.saturating_sub(usage.saturating_sub(cached.into_iter().flatten().sum())))
    };
    let groups = groups(root, "memory");
    let rooms = groups.iter().flat_map(|group| VERSIONS.map(|files| room(group, files))).flatten();
    let machine = entry(&fs::read_to_string(root.join("proc/meminfo")).unwrap_or_default(), "MemAvailable:");
    rooms.chain(machine.map(|kibibytes| kibibytes * 1024)).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The free memory and the quota's cores on a system with these files.
    fn limits_with(name: &str, files: &[(&str, &str)]) -> (Option<usize>, Option<f64>) {
        let root = std::env::temp_dir().join(format!("halox-limits-{name}-{}", std::process::id()));
        for (file, text) in files.iter().chain(&[("proc/meminfo", "MemTotal: 99 kB\nMemAvailable:  8 kB\n")])
        {
            let file = root.join(file.replace('@', "sys/fs/cgroup"));
            fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, text)).unwrap();
        }
        let found = (memory_under(&root), quota_under(&root).map(|quota| quota.cores));
        fs::remove_dir_all(root).unwrap();
        found
    }

    #[test]
    fn the_tightest_group_above_the_process_counts() {
        let files = [
            ("proc/self/cgroup", "0::/job/step:1\n"),
            ("@/job/step:1/memory.max", "max\n"),
            ("@/job/step:1/memory.current", "100\n"),
            ("@/job/step:1/cpu.max", "max 100000\n"),
            ("@/job/memory.max", "5000\n"),
            ("@/job/memory.current", "4000\n"),
            ("@/job/memory.stat", "file 3000\nshmem 2700\ninactive_file 100\nactive_file 200\n"),
            ("@/job/cpu.max", "150000 100000\n"),
            ("@/cpu.max", "400000 100000\n"),
        ];
        assert_eq!(limits_with("two", &files), (Some(1300), Some(1.5)));
    }

    #[test]
    fn a_container_on_version_1_sees_its_group_at_the_top() {
        let files = [
            ("proc/self/cgroup", "5:memory:/docker/f00\n4:cpu,cpuacct:/docker/f00\n3:cpuset:/other\n"),
            ("@/memory/memory.limit_in_bytes", "5000\n"),
            ("@/memory/memory.usage_in_bytes", "4500\n"),
            ("@/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 100\n"),
            ("@/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"),
            ("@/cpu,cpuacct/cpu.cfs_period_us", "100000\n"),
        ];
        assert_eq!(limits_with("one", &files), (Some(600), Some(0.5)));
    }

    #[test]
    fn without_limits_the_machine_counts() {
        let files = [
            ("proc/self/cgroup", "4:cpu:/\n"),
            ("@/cpu/cpu.cfs_quota_us", "-1\n"),
            ("@/cpu/cpu.cfs_period_us", "100000\n"),
        ];
        assert_eq!(limits_with("none", &files), (Some(8192), None));
    }
}
