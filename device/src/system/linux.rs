//! The facts that Linux keeps in `/sys`, `/proc` and `/dev`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, Gid, Group, access};
use rendercaps_model::{Controller, DeviceNode, PciAddress, System};

const DISPLAY_CLASS: &str = "0x03";
const PCI_IDS: [&str; 3] =
    ["usr/share/misc/pci.ids", "usr/share/hwdata/pci.ids", "usr/share/pci.ids"];

pub(super) fn complete(mut system: System) -> System {
    let root = super::root();
    let release = line_in(&root.join("proc/sys/kernel/osrelease")).unwrap_or_default();
    system.wsl = Some(release.to_ascii_lowercase().contains("microsoft"));
    let markers = [
        ".dockerenv",
        "run/.containerenv",
        ".singularity.d",
        "run/secrets/kubernetes.io",
        "run/systemd/container",
    ];
    system.container =
        Some(markers.iter().any(|marker| root.join(marker).exists()) && system.wsl == Some(false));
    system.nvidia_kernel_module = nvidia_kernel_module(&root);
    system.controllers = entries(&root.join("sys/bus/pci/devices"))
        .iter()
        .filter_map(|folder| controller(&root, folder))
        .collect();
    system.nodes = nodes(&root);
    system
}

fn line_in(path: &Path) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.lines().next()?.trim().to_owned())
}

/// A folder's entries in order of name, or none if it cannot be read.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn nvidia_kernel_module(root: &Path) -> Option<String> {
    line_in(&root.join("sys/module/nvidia/version")).or_else(|| {
        let banner = line_in(&root.join("proc/driver/nvidia/version"))?;
        let is_version = |word: &&str| {
            word.contains('.') && word.chars().all(|c| c == '.' || c.is_ascii_digit())
        };
        banner.split_whitespace().find(is_version).map(str::to_owned)
    })
}

/// Reads only files that the kernel answers from memory, so that a sleeping GPU stays asleep.
fn controller(root: &Path, folder: &Path) -> Option<Controller> {
    line_in(&folder.join("class")).filter(|class| class.starts_with(DISPLAY_CLASS))?;
    let id = |file| Some(line_in(&folder.join(file))?.trim_start_matches("0x").to_owned());
    let (vendor, device) = (id("vendor")?, id("device")?);
    let connectors = entries(&folder.join("drm")).into_iter().flat_map(|card| entries(&card));
    let states = connectors.filter_map(|connector| line_in(&connector.join("enabled")));
    let driver = fs::read_link(folder.join("driver")).ok();

    let mut controller = Controller::default();
    controller.pci = PciAddress::parse(file_name(folder))?;
    controller.name =
        PCI_IDS.iter().find_map(|database| name_in(&root.join(database), &vendor, &device));
    controller.pci_id = format!("{vendor}:{device}");
    controller.kernel_driver = driver.map(|driver| file_name(&driver).to_owned());
    controller.display = states.map(|state| state == "enabled").max();
    Some(controller)
}

/// In `pci.ids` a vendor's line is followed by one tab-indented line for each of its devices.
fn name_in(database: &Path, vendor: &str, device: &str) -> Option<String> {
    let mut lines = BufReader::new(File::open(database).ok()?).lines().map_while(Result::ok);
    let maker = lines.find_map(|line| Some(line.strip_prefix(vendor)?.trim().to_owned()))?;
    let mut devices = lines.take_while(|line| line.starts_with(['\t', '#']));
    let model = devices
        .find_map(|line| Some(line.strip_prefix('\t')?.strip_prefix(device)?.trim().to_owned()));
    Some(model.map_or_else(|| maker.clone(), |model| format!("{maker} {model}")))
}

fn nodes(root: &Path) -> Vec<DeviceNode> {
    let is_gpu_node = |path: &PathBuf| match file_name(path) {
        "kfd" | "dxg" | "nvidiactl" | "nvidia-uvm" => true,
        name => ["nvidia", "renderD"].iter().any(|stem| {
            name.strip_prefix(stem).is_some_and(|number| number.parse::<u32>().is_ok())
        }),
    };
    let paths = ["dev", "dev/dri"]
        .into_iter()
        .flat_map(|folder| entries(&root.join(folder)))
        .filter(is_gpu_node);
    let node = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        let group = Group::from_gid(Gid::from_raw(metadata.gid())).ok().flatten();
        let mut node = DeviceNode::default();
        node.path =
            Path::new("/").join(path.strip_prefix(root).ok()?).to_string_lossy().into_owned();
        // Asks the kernel, which also knows the access lists that a desktop login adds.
        node.accessible = access(&path, AccessFlags::R_OK | AccessFlags::W_OK).is_ok();
        node.group = group.map_or_else(|| metadata.gid().to_string(), |group| group.name);
        node.group_has_access = metadata.mode() & 0o060 == 0o060;
        Some(node)
    };
    paths.filter_map(node).collect()
}
