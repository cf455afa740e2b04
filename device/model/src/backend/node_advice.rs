//! What to do about device nodes that this process may not open, or was not given.

use crate::data::{DeviceNode, Sandbox, System, Vendor};
use crate::finding::Explanation;
use crate::text::shell_word;

/// Why these nodes do not open.
pub(crate) fn denied(nodes: &[&DeviceNode], system: &System) -> Explanation {
    if nodes.iter().all(|node| node.blocked == Some(true)) {
        return blocked(nodes, system);
    }
    let nodes: Vec<_> = nodes.iter().filter(|node| node.blocked != Some(true)).collect();
    let paths: Vec<&str> = nodes.iter().map(|node| node.path.as_str()).collect();
    let mut groups: Vec<&str> = nodes.iter().map(|node| node.group.as_str()).collect();
    groups.sort_unstable();
    groups.dedup();

    let run = system.run_on_the_host();
    let fix = if nodes.iter().any(|node| !node.group_has_access || node.group == "root") {
        let paths: Vec<String> = paths.iter().map(|path| shell_word(path)).collect();
        format!(
            "No group that a user should join has access. {run} `sudo setfacl -m \"u:$USER:rw\" {}`, and make that last with a udev rule.",
            paths.join(" ")
        )
    } else {
        let path = shell_word(paths[0]);
        match system.sandbox {
            Some(Sandbox::Podman) => "Start the container with `--group-add keep-groups`, as a user who may open the nodes on the host.".to_owned(),
            Some(Sandbox::Kubernetes) => format!("Add the number that `stat -c %g {path}` prints to the pod's `securityContext.supplementalGroups`."),
            Some(Sandbox::Docker) | None if system.is_sandboxed() => format!("Start the container with `--group-add \"$(stat -c %g {path})\"`."),
            _ => format!(
                "{run} `sudo usermod -aG {} \"$USER\"`, then log out and in again.",
                groups.iter().map(|group| shell_word(group)).collect::<Vec<_>>().join(",")
            ),
        }
    };
    let message = format!("This user may not read and write {}.", paths.join(", "));
    let evidence = nodes.iter().map(|node| {
        format!("{}: permission denied; it belongs to the group {}", node.path, node.group)
    });
    Explanation::new("node-permission", message, fix).with_evidence(evidence)
}

fn blocked(nodes: &[&DeviceNode], system: &System) -> Explanation {
    let evidence = nodes.iter().map(|node| format!("{}: operation not permitted", node.path));
    if system.container == Some(true) && system.scheduler.is_none() {
        return Explanation::container_lost_its_gpus().with_evidence(evidence);
    }
    let fix = match (system.sandbox, &system.scheduler) {
        (Some(Sandbox::Snap), _) => system.how_to_pass_nvidia_in(),
        (_, Some(scheduler)) => {
            format!("{scheduler} sets that group up. Show this to the cluster's administrators.")
        }
        _ => "`cat /proc/self/cgroup` names the group. If it is a systemd unit, add the nodes to its `DeviceAllow=`.".to_owned(),
    };
    Explanation::new("node-blocked", "This process's control group forbids the device nodes.", fix)
        .with_evidence(evidence)
}

/// For the GPUs that are reached through render nodes.
pub(crate) fn how_to_pass_in(maker: Option<Vendor>, system: &System) -> String {
    let is_amds = maker == Some(Vendor::Amd);
    match system.sandbox {
        Some(Sandbox::Kubernetes) if is_amds => "Ask for a GPU in the pod's `resources.limits` with `amd.com/gpu: 1`.",
        Some(Sandbox::Kubernetes) => "Ask for a GPU in the pod's `resources.limits`, under the name that the maker's device plug-in gives it, such as `gpu.intel.com/i915: 1`.",
        Some(Sandbox::Apptainer) if is_amds => "Start the container with `--rocm`.",
        Some(Sandbox::Apptainer) => "Start the container with `--bind /dev/dri`.",
        Some(Sandbox::Flatpak) => "Start the app with `flatpak run --device=all`.",
        Some(Sandbox::Snap) => "On the host, connect the snap's opengl interface with `sudo snap connect NAME:opengl`, where NAME is the snap.",
        _ if is_amds => "Start the container with `--device /dev/kfd --device /dev/dri`.",
        _ => "Start the container with `--device /dev/dri`.",
    }
    .to_owned()
}
